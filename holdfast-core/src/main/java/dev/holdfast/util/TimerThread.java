package dev.holdfast.util;

import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A scheduler on the system's clock, with one platform thread. The JDK's own scheduled executor does not fit: it takes
 * a lock that a starved virtual thread could keep from the watchdog, and wakes its thread for each new earliest timer,
 * which is every acquisition on a quiet client.
 *
 * <p>Timers for the same time share a {@link TimerBatch}, so that a million renewals are a few thousand objects to sort,
 * and for the collector to copy.
 */
public class TimerThread implements Scheduler, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(TimerThread.class);

    /** The longest sleep. Most timers are set further ahead than this, and so need not wake the thread. */
    private static final long NAP_NANOS = 250_000_000L;

    private static final int RECENT_BITS = 6;

    private final long origin = System.nanoTime();
    private final AtomicLong numbers = new AtomicLong();
    private final ConcurrentNavigableMap<TimerBatch, TimerBatch> batches = new ConcurrentSkipListMap<>();
    /** The newest batch for each of the last few times, found by a hash of the time. */
    private final AtomicReferenceArray<@Nullable TimerBatch> recent = new AtomicReferenceArray<>(1 << RECENT_BITS);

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
    public final long set(long time, Runnable task) {
        long number = add(time, task);
        if (time < asleepUntil) {
            LockSupport.unpark(thread);
        }
        return number;
    }

    @Override
    public final void cancel(long time, long number) {
        int slot = (int) (number % TimerBatch.MAX_SLOTS);
        TimerBatch batch = recent.get(indexOf(time));
        if (batch == null || batch.first != number - slot) {
            batch = batches.get(new TimerBatch(time, number - slot, 1, null));
        }
        if (batch != null && batch.take(slot) != null) {
            leave(batch);
        }
    }

    /** Returns how many timers are set. */
    public final int size() {
        return batches.keySet().stream().mapToInt(TimerBatch::size).sum();
    }

    @Override
    public final void close() {
        closed = true;
        Thread started = thread;
        if (started != null) {
            LockSupport.unpark(started);
            Threads.join(started);
        }
        batches.clear();
        for (int i = 0; i < recent.length(); i++) {
            recent.set(i, null);
        }
    }

    /** Returns when the earliest timer is due, or {@link #NEVER}. */
    protected final long nextTime() {
        TimerBatch first = first();
        return first == null ? NEVER : first.time;
    }

    /** Runs the earliest timer if it is due, and tells whether it was. */
    protected boolean runNext() {
        TimerBatch first = first();
        if (first == null || first.time > now()) {
            return false;
        }
        Runnable task = first.takeNext();
        if (task == null) {
            batches.remove(first);
            return true;
        }
        leave(first);
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            // Every lease of the client depends on this thread.
            log.error("A timer failed", e);
        }
        return true;
    }

    private long add(long time, Runnable task) {
        int index = indexOf(time);
        TimerBatch open = recent.get(index);
        int size = 1;
        if (open != null && open.time == time && open.enter()) {
            int slot = open.put(task);
            if (slot < TimerBatch.MAX_SLOTS) {
                return open.first + slot;
            }
            leave(open);
            size = Math.min(open.capacity() * 4, TimerBatch.MAX_SLOTS);
        }
        TimerBatch batch = new TimerBatch(time, numbers.addAndGet(TimerBatch.MAX_SLOTS), size, task);
        batches.put(batch, batch);
        recent.set(index, batch);
        return batch.first;
    }

    private void leave(TimerBatch batch) {
        if (batch.leave()) {
            batches.remove(batch);
        }
    }

    private static int indexOf(long time) {
        return (int) ((time * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - RECENT_BITS));
    }

    private @Nullable TimerBatch first() {
        var first = batches.firstEntry();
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
}
