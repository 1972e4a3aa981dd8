package dev.holdfast.util;

import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Timers in order of time, with no lock. Those for the same time share a {@link TimerBatch}, so that a million renewals
 * are a few thousand objects to sort, and for the collector to copy.
 */
final class TimerQueue {
    private static final int RECENT_BITS = 6;

    private final AtomicLong numbers = new AtomicLong();
    private final ConcurrentNavigableMap<TimerBatch, TimerBatch> batches = new ConcurrentSkipListMap<>();
    /** The newest batch for each of the last few times, found by a hash of the time. */
    private final AtomicReferenceArray<@Nullable TimerBatch> recent = new AtomicReferenceArray<>(1 << RECENT_BITS);

    /** Returns the timer's number, which is positive. */
    long add(long time, Runnable task) {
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

    void cancel(long time, long number) {
        int slot = (int) (number % TimerBatch.MAX_SLOTS);
        TimerBatch batch = recent.get(indexOf(time));
        if (batch == null || batch.first != number - slot) {
            batch = batches.get(new TimerBatch(time, number - slot, 1, null));
        }
        if (batch != null && batch.take(slot) != null) {
            leave(batch);
        }
    }

    /** Returns when the earliest timer is due, or {@link Scheduler#NEVER}. */
    long nextTime() {
        var first = batches.firstEntry();
        return first == null ? Scheduler.NEVER : first.getKey().time;
    }

    /** Takes out the earliest timer, if it is due. Only one thread may call it at a time. */
    @Nullable
    Runnable takeDue(long now) {
        for (var entry = batches.firstEntry();
                entry != null && entry.getKey().time <= now;
                entry = batches.firstEntry()) {
            TimerBatch first = entry.getKey();
            Runnable task = first.takeNext();
            if (task != null) {
                // An empty batch is removed by the next call, since that may fail for lack of memory.
                boolean unused = first.leave();
                return task;
            }
            batches.remove(first);
        }
        return null;
    }

    int size() {
        return batches.keySet().stream().mapToInt(TimerBatch::size).sum();
    }

    void clear() {
        batches.clear();
        for (int i = 0; i < recent.length(); i++) {
            recent.set(i, null);
        }
    }

    private void leave(TimerBatch batch) {
        if (batch.leave()) {
            batches.remove(batch);
        }
    }

    private static int indexOf(long time) {
        return (int) ((time * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - RECENT_BITS));
    }
}
