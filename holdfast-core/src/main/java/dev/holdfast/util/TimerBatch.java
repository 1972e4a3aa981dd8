package dev.holdfast.util;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Timers that are due at the same time, in a fixed row of slots. Each slot is filled at most once, with no lock. */
final class TimerBatch implements Comparable<TimerBatch> {
    static final int MAX_SLOTS = 128;

    @SuppressWarnings("UnnecessaryLambda") // Its identity is what counts.
    private static final Runnable SPENT = () -> {};

    final long time;
    /** The number of the timer in the first slot, a multiple of {@link #MAX_SLOTS}. */
    final long first;

    private final AtomicReferenceArray<@Nullable Runnable> slots;
    private final AtomicInteger slotsTaken = new AtomicInteger(1);
    /** The timers that are set, or are being set. Zero is final. */
    private final AtomicInteger live = new AtomicInteger(1);

    /** Belongs to whoever runs the timers. */
    private int visited;

    TimerBatch(long time, long first, int size, @Nullable Runnable task) {
        this.time = time;
        this.first = first;
        slots = new AtomicReferenceArray<>(size);
        slots.setPlain(0, task);
    }

    /** Counts one more timer in, unless the batch has ended. The caller owes a {@link #leave()} if it does not fit. */
    boolean enter() {
        return live.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Counts a timer out, and tells whether it was the last. */
    boolean leave() {
        return live.decrementAndGet() == 0;
    }

    /** Returns the slot that the task was put in, or {@link #MAX_SLOTS} if the batch is full or has begun to run. */
    int put(Runnable task) {
        int slot = slotsTaken.getAndIncrement();
        return slot < slots.length() && slots.compareAndSet(slot, null, task) ? slot : MAX_SLOTS;
    }

    /** Closes a slot for good, and returns its task to the first who asks. */
    @Nullable
    @SuppressWarnings("ReferenceEquality")
    Runnable take(int slot) {
        Runnable task = slots.getAndSet(slot, SPENT);
        return task == SPENT ? null : task;
    }

    /** Takes the oldest task. Once there is none, no more can be put in. */
    @Nullable
    Runnable takeNext() {
        Runnable task = null;
        while (task == null && visited < slots.length()) {
            task = take(visited++);
        }
        return task;
    }

    int size() {
        return live.get();
    }

    int capacity() {
        return slots.length();
    }

    @Override
    public int compareTo(TimerBatch other) {
        return time == other.time ? Long.compare(first, other.first) : Long.compare(time, other.time);
    }
}
