package dev.holdfast.testkit.net;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** One direction of a link. It carries out deliveries in order, each once it is due and the line is not held. */
final class DelayLine {

    /** Something that reaches the far end: a frame, or the end of the stream. */
    interface Delivery {
        void run() throws IOException;
    }

    private record Entry(Delivery delivery, long dueNanos) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Deque<Entry> entries = new ArrayDeque<>();
    private final BooleanSupplier held;
    private boolean closed;

    DelayLine(BooleanSupplier held) {
        this.held = held;
    }

    void add(Delivery delivery, Duration delay) {
        change(() -> entries.add(new Entry(delivery, System.nanoTime() + delay.toNanos())));
    }

    /** Has the line look again at whether it is held. */
    void wake() {
        change(() -> {});
    }

    void close() {
        change(() -> closed = true);
    }

    /** Delivers until the line is closed. */
    void run() {
        try {
            for (Optional<Delivery> next = take(); next.isPresent(); next = take()) {
                try {
                    next.get().run();
                } catch (IOException ignored) {
                    // The far end has gone. What it sent before still has to cross the other line.
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Optional<Delivery> take() throws InterruptedException {
        lock.lock();
        try {
            while (!closed) {
                Entry head = entries.peek();
                if (head == null || held.getAsBoolean()) {
                    changed.await();
                } else if (head.dueNanos() - System.nanoTime() > 0) {
                    changed.awaitNanos(head.dueNanos() - System.nanoTime());
                } else {
                    return Optional.of(entries.remove().delivery());
                }
            }
            return Optional.empty();
        } finally {
            lock.unlock();
        }
    }

    private void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            changed.signal();
        } finally {
            lock.unlock();
        }
    }
}
