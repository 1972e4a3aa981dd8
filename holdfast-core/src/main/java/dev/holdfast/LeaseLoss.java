package dev.holdfast;

import java.util.Optional;

/** The news that a lease ended without its holder releasing it. */
public interface LeaseLoss {

    /** Returns the name of the lock. */
    String name();

    /** Returns the fencing token of the lease that was lost. */
    long token();

    /** Returns why the lease was lost. */
    Reason reason();

    /** Returns the reason that was given to {@link Admin#revoke} or {@link Admin#forceRelease}. */
    Optional<String> explanation();

    /** Why a lease was lost. */
    enum Reason {
        /** No renewal was confirmed in time, or a fixed lease ran out. */
        DEADLINE_PASSED,
        /** The store no longer has the grant: it was deleted or evicted, or the store lost its data. */
        GONE_FROM_STORE,
        /** Someone ended the lease on purpose, through {@link Admin} or by its owner id. */
        REVOKED,
        /** The lease was held for its maximum hold time. */
        MAX_HOLD_REACHED,
        /** The thread that owned the lock ended without unlocking it. */
        OWNER_THREAD_DIED,
        /** The client was closed. */
        CLIENT_CLOSED
    }
}
