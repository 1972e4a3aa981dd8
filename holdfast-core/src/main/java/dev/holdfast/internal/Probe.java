package dev.holdfast.internal;

import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import org.jspecify.annotations.Nullable;

/** Watches one client's acquisitions, for meters and traces. No method may throw. */
public interface Probe {

    /** Called for each call that is not a re-entry, on the caller's thread or on one that may run users' code. */
    Watch waitStarted(String name, LockMode mode);

    /** The same, with the name of the caller's thread, on which the steps of a job or a multi-lock do not run. */
    default Watch waitStarted(String name, LockMode mode, String thread) {
        return waitStarted(name, mode);
    }

    /** This client has removed a grant by its owner id, whose holder may be gone. It must not block. */
    default void releasedByOwnerId(String name, long token) {}

    /** Called on a thread that may run users' code, with a job's last success in milliseconds since 1970, or zero. */
    default void jobSeen(String name, long lastSuccess) {}

    /** Follows one call, and its lease if it gets one. Calls for the wait and for the lease may cross. */
    interface Watch {
        Watch NONE = new Watch() {};

        /** Called once, on a thread that may run users' code. */
        default void waitEnded(Result result, long nanos, @Nullable Throwable failure) {}

        /**
         * Shows the lease before its caller can see it. It counts only once it {@linkplain #leaseBegan begins}. Called on
         * any thread, so it must not block. So are the rest.
         */
        default void leaseOffered(LeasePart lease) {}

        default void leaseBegan() {}

        default void renewalEnded(boolean confirmed) {}

        /** Called once for each lease. There is no reason if it was released. */
        default void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {}

        /** The release of a lease that {@link #leaseEnded} has reported showed that the store had lost it. */
        default void foundLost() {}
    }

    /** How a wait ended. */
    enum Result {
        GRANTED,
        BUSY,
        /** Interrupted or cancelled. */
        WITHDRAWN,
        FAILED
    }
}
