package dev.holdfast.util;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A scheduler on the system's clock, with one platform thread that no error ends. The JDK's own scheduled executor does
 * not fit: it takes a lock that a starved virtual thread could keep from the watchdog, and wakes its thread for each new
 * earliest timer, which is every acquisition on a quiet client.
 */
public class TimerThread implements Scheduler, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(TimerThread.class);

    /** The longest sleep. Most timers are set further ahead than this, and so need not wake the thread. */
    private static final long MAX_PARK_NANOS = 250 * MILLI;

    /** The time between two rounds of retries, in which the collector or the application may free some memory. */
    private static final long RETRY_GAP = MILLI;

    private final long origin = System.nanoTime();
    private final TimerQueue urgentTimers = new TimerQueue();
    private final TimerQueue otherTimers = new TimerQueue();
    private final Retries retries = new Retries();
    private volatile @Nullable Thread thread;
    private volatile long asleepUntil;
    private volatile boolean closed;
    private volatile long retryAt;
    /** A task that died of an error of the JVM, and has not yet been set again. */
    private volatile @Nullable Runnable unfinished;

    private boolean urgentFirst;

    /** Starts the thread, without which no timer runs by itself. */
    public final void start() {
        Thread started = new Threads("timer").newThread(this::runUntilClosed);
        thread = started;
        retries.worker = started;
        started.start();
    }

    @Override
    public long now() {
        return System.nanoTime() - origin;
    }

    @Override
    public final long set(long time, Runnable task, boolean urgent) {
        long number = urgent ? -urgentTimers.add(time, task) : otherTimers.add(time, task);
        if (time < asleepUntil) {
            LockSupport.unpark(thread);
        }
        return number;
    }

    @Override
    public final void cancel(long time, long number) {
        (number < 0 ? urgentTimers : otherTimers).cancel(time, Math.abs(number));
    }

    @Override
    public final Retries retries() {
        return retries;
    }

    /** Returns how many timers are set. */
    public final int size() {
        return urgentTimers.size() + otherTimers.size();
    }

    @Override
    public final void close() {
        closed = true;
        Thread started = thread;
        if (started != null) {
            LockSupport.unpark(started);
            Threads.join(started);
        }
        urgentTimers.clear();
        otherTimers.clear();
    }

    /** Returns when there is next something to do, or {@link #NEVER}. */
    protected final long nextTime() {
        long timers = Math.min(urgentTimers.nextTime(), otherTimers.nextTime());
        return unfinished != null ? 0 : retries.isEmpty() ? timers : Math.min(timers, retryAt);
    }

    /** Runs a timer or a round of retries if one is due, and tells whether it was. */
    protected boolean runNext() {
        long now = now();
        if (now >= retryAt && !retries.isEmpty()) {
            retryAt = now + RETRY_GAP;
            retries.runAll(now);
            return true;
        }
        Runnable failed = unfinished;
        if (failed != null) {
            urgentTimers.add(now + RETRY_GAP, failed);
            unfinished = null;
        }
        // The two kinds take turns, so that no backlog of one can hold up the other.
        urgentFirst = !urgentFirst;
        Runnable task = (urgentFirst ? urgentTimers : otherTimers).takeDue(now);
        if (task == null) {
            task = (urgentFirst ? otherTimers : urgentTimers).takeDue(now);
        }
        if (task == null) {
            return false;
        }
        try {
            task.run();
        } catch (VirtualMachineError e) {
            unfinished = task;
        } catch (Throwable e) {
            log.error("A timer failed", e);
        }
        return true;
    }

    private void runUntilClosed() {
        boolean failed = false;
        while (!closed) {
            try {
                if (failed) {
                    failed = false;
                    LockSupport.parkNanos(RETRY_GAP);
                } else if (!runNext()) {
                    parkUntilDue();
                }
            } catch (Throwable e) {
                // Every lease of the client depends on this thread, and even logging may fail.
                failed = true;
            }
        }
    }

    private void parkUntilDue() {
        long until = Math.min(nextTime(), now() + MAX_PARK_NANOS);
        asleepUntil = until;
        // A timer set before the line above did not see it, so look again.
        LockSupport.parkNanos(this, Math.min(until, nextTime()) - now());
        asleepUntil = 0;
        Thread.interrupted();
    }
}
