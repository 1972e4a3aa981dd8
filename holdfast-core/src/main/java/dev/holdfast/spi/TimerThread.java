package dev.holdfast.spi;

import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A scheduler on the system's clock, with one platform thread. The JDK's own scheduled executor does not fit: it takes
 * a lock that a starved virtual thread could keep from the watchdog, and wakes its thread for each new earliest timer,
 * which is every acquisition on a quiet client.
 */
public class TimerThread implements Scheduler, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(TimerThread.class);

    /** The longest sleep. Most timers are set further ahead than this, and so need not wake the thread. */
    private static final long NAP_NANOS = 250_000_000L;

    private final long origin = System.nanoTime();
    private final AtomicLong serials = new AtomicLong();
    private final ConcurrentNavigableMap<Entry, Runnable> timers = new ConcurrentSkipListMap<>();

    private volatile @Nullable Thread thread;
    private volatile long asleepUntil;
    private volatile boolean closed;

    /** Starts the thread, without which no timer runs by itself. */
    public final void start() {
        Thread started = new Threads("timer").newThread(this::runUntilClosed);
        thread = started;
        started.start();
    }

    @Override
    public long now() {
        return System.nanoTime() - origin;
    }

    @Override
    public final Timer at(long time, Runnable task) {
        Entry entry = new Entry(time, serials.incrementAndGet());
        timers.put(entry, task);
        if (time < asleepUntil) {
            LockSupport.unpark(thread);
        }
        return entry;
    }

    /** Returns how many timers are set. */
    public final int size() {
        return timers.size();
    }

    @Override
    public final void close() {
        closed = true;
        Thread started = thread;
        if (started != null) {
            LockSupport.unpark(started);
            Threads.join(started);
        }
        timers.clear();
    }

    /** Returns when the earliest timer is due, or {@link #NEVER}. */
    protected final long nextTime() {
        Entry first = first();
        return first == null ? NEVER : first.time;
    }

    /** Runs the earliest timer if it is due, and tells whether it was. */
    protected boolean runNext() {
        Entry first = first();
        if (first == null || first.time > now()) {
            return false;
        }
        Runnable task = timers.remove(first);
        try {
            if (task != null) {
                task.run();
            }
        } catch (RuntimeException | Error e) {
            // Every lease of the client depends on this thread.
            log.error("A timer failed", e);
        }
        return true;
    }

    private @Nullable Entry first() {
        var first = timers.firstEntry();
        return first == null ? null : first.getKey();
    }

    private void runUntilClosed() {
        while (!closed) {
            if (!runNext()) {
                long until = Math.min(nextTime(), now() + NAP_NANOS);
                asleepUntil = until;
                // A timer set before the line above did not see it, so look again.
                LockSupport.parkNanos(this, Math.min(until, nextTime()) - now());
                asleepUntil = 0;
                Thread.interrupted();
            }
        }
    }

    private final class Entry implements Timer, Comparable<Entry> {
        private final long time;
        private final long serial;

        Entry(long time, long serial) {
            this.time = time;
            this.serial = serial;
        }

        @Override
        public void cancel() {
            timers.remove(this);
        }

        @Override
        public int compareTo(Entry other) {
            return time == other.time ? Long.compare(serial, other.serial) : Long.compare(time, other.time);
        }
    }
}
