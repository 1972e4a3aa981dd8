package dev.holdfast.util;

/** A monotonic clock, and timers on it. No method blocks. */
public interface Scheduler {

    /** A time that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** A millisecond. */
    long MILLI = 1_000_000;

    /** Returns the time in nanoseconds. It starts near zero, so times can be compared directly. */
    long now();

    /** Runs a task, which must not block, once {@link #now()} has reached {@code time}. */
    default Timer at(long time, Runnable task) {
        long number = set(time, task);
        return () -> cancel(time, number);
    }

    /** Like {@link #at}, but returns a number for {@link #cancel}, so that a long-lived timer costs no object. */
    long set(long time, Runnable task);

    /** Frees the timer that was {@linkplain #set set} for this time under this number, like {@link Timer#cancel}. */
    void cancel(long time, long number);

    /** Notes that work has begun which a test clock should let finish before it jumps ahead. */
    default void workStarted() {}

    /** Ends one {@link #workStarted()}. */
    default void workEnded() {}

    /** A task that has been scheduled. */
    interface Timer {

        /** Frees the timer. A task that is already due may run all the same. */
        void cancel();
    }
}
