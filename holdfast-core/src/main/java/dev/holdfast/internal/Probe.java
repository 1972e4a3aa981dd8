package dev.holdfast.internal;

import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import org.jspecify.annotations.Nullable;

/** Watches one client's acquisitions, for meters and traces. No method may throw. */
public interface Probe {

    /** Called on the caller's thread, for each call that is not a re-entry. */
    Watch waitStarted(String name, LockMode mode);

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
