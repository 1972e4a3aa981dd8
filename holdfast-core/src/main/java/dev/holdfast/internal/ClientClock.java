package dev.holdfast.internal;

import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.TimerThread;

/**
 * The clock that a client is given, and the two short waits that only work if it moves by itself. Both are nanoseconds.
 *
 * @param loopGap a thread that asks again within this time of its unlock is taken to be in a loop
 * @param jobStartWait how long a call of a job lets another instance, which holds the lock, show that it has started
 * @param stop what to run when the client has closed
 */
public record ClientClock(Scheduler scheduler, long loopGap, long jobStartWait, Runnable stop) {
    /** Creates one with the usual waits. */
    public ClientClock(Scheduler scheduler, Runnable stop) {
        this(scheduler, 50_000, 500 * Scheduler.MILLI, stop);
    }

    /** Starts one on the system's monotonic clock. */
    public static ClientClock system() {
        TimerThread timers = new TimerThread();
        timers.start();
        return new ClientClock(timers, timers::close);
    }

    /** A store provider for tests that gives its clients another clock than the system's. */
    public interface Provider {
        /** Returns the clock for one client of the store at this address. */
        ClientClock clockFor(StoreUri uri);
    }
}
