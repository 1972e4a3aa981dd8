package dev.holdfast.torture.history;

import com.google.common.base.Throwables;
import java.util.concurrent.locks.LockSupport;

/**
 * How the torture's own code outlasts a full heap: a step that must not be skipped is tried until it succeeds. Each
 * such loop is written out, because a lambda would need memory before the first try.
 */
public final class OutOfMemory {
    private static final long PAUSE = 50 * TimeSpan.MILLI;

    private OutOfMemory() {}

    /** Tells whether this is an {@link OutOfMemoryError}, or stems from one. */
    public static boolean caused(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof OutOfMemoryError || (cause != null && caused(cause));
    }

    /** Pauses before the next try if memory ran out, and throws any other failure. */
    public static void pauseOrThrow(Throwable failure) {
        if (!caused(failure)) {
            Throwables.throwIfUnchecked(failure);
            throw new IllegalStateException(failure);
        }
        LockSupport.parkNanos(PAUSE);
    }
}
