package dev.holdfast;

import java.time.Instant;

/** Someone who waits for a lock. {@code toString()} gives one line for a log. */
public interface LockWaiter {

    /** Returns the name of the waiter's client. */
    String clientName();

    /** Returns the name of the waiter's machine. */
    String host();

    /** Returns the id of the waiter's process. */
    long pid();

    /** Returns the name of the thread that asked. */
    String thread();

    /** Returns when the wait began. */
    Instant since();

    /** Returns how it wants the lock. */
    LockMode mode();

    /** Returns how many permits it wants, which is 1 unless the mode is {@link LockMode#PERMITS}. */
    int permits();
}
