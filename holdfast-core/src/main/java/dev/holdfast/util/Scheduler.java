package dev.holdfast.util;

/** A monotonic clock, and timers on it. No method blocks. A task that dies of an error of the JVM is run again. */
public interface Scheduler {
    /** A time that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** A millisecond. */
    long MILLI = 1_000_000;

    /** Returns the time in nanoseconds. It starts near zero, so times can be compared directly. */
    long now();

    /** Runs a task, which must not block, once {@link #now()} has reached {@code time}. */
    default Timer at(long time, Runnable task) {
        long number = set(time, task, false);
        return () -> cancel(time, number);
    }

    /**
     * Like {@link #at}, but returns a number for {@link #cancel}, so that a long-lived timer costs no object.
     *
     * @param urgent whether it must not wait behind a backlog of timers that are not urgent
     */
    long set(long time, Runnable task, boolean urgent);

    /** Frees the timer that was {@linkplain #set set} for this time under this number, like {@link Timer#cancel}. */
    void cancel(long time, long number);

    /** Returns the queue of failed steps that this scheduler's thread works off. */
    Retries retries();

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
