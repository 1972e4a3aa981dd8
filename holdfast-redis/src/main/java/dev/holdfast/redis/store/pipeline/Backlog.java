package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.protocol.Operation;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operations that a pipeline has yet to send. Renewals queue apart, the most urgent first, and releases and
 * urgent acquisitions pass a backlog of other work. An operation leaves a queue only once it is somewhere else, so a
 * throw on the way loses none.
 */
@SuppressWarnings("ReferenceEquality")
final class Backlog {
    /** For renewals, and for the rest. It keeps one call, during which Redis serves nobody else, to about a millisecond. */
    static final int BATCH = 128;

    /** One queue for all callers, so that no acquisition is seen before the release that preceded it. */
    private final Queue<Operation<?>> arrivals = new ConcurrentLinkedQueue<>();

    // The rest belongs to the I/O thread. An ArrayDeque that fails to grow would lose its contents.
    private final Queue<Operation<?>> renewals = new PriorityQueue<>((a, b) -> Long.signum(a.dueBy - b.dueBy));
    private final Queue<Operation<?>> releases = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> others = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> unbatched = new ConcurrentLinkedQueue<>();
    /** The length of {@link #others}. */
    private int waiting;

    private @Nullable Operation<?> sorting;

    /** Any thread may call it. */
    void add(Operation<?> operation) {
        arrivals.add(operation);
    }

    /** Hands over what the I/O thread has not seen yet. Any thread may call it. */
    void drainArrivals(Consumer<Operation<?>> taker) {
        for (Operation<?> next; (next = arrivals.poll()) != null; ) {
            taker.accept(next);
        }
    }

    void drain(Consumer<Operation<?>> taker) {
        sort();
        for (Queue<Operation<?>> queue : List.of(renewals, releases, others, unbatched)) {
            for (Operation<?> next; (next = queue.peek()) != null; remove(queue)) {
                taker.accept(next);
            }
        }
    }

    boolean isEmpty() {
        sort();
        return renewals.isEmpty() && releases.isEmpty() && others.isEmpty() && unbatched.isEmpty();
    }

    boolean hasUnbatched() {
        return !unbatched.isEmpty();
    }

    /** Moves operations that may share a call into {@code batch}, and tells whether more were left behind. */
    boolean takeBatch(List<Operation<?>> batch) {
        take(renewals, batch, BATCH);
        int room = BATCH - take(releases, batch, BATCH);
        take(others, batch, room);
        return !(renewals.isEmpty() && releases.isEmpty() && others.isEmpty());
    }

    void takeUnbatched(List<Operation<?>> taken) {
        take(unbatched, taken, BATCH);
    }

    /** Returns some of the renewals, the most urgent among them. */
    Stream<Operation<?>> urgentRenewals() {
        return renewals.stream().limit(BATCH);
    }

    private void sort() {
        for (; sorting != null || (sorting = arrivals.poll()) != null; sorting = null) {
            Queue<Operation<?>> queue = queueOf(sorting);
            queue.add(sorting);
            waiting += queue == others ? 1 : 0;
        }
    }

    private Queue<Operation<?>> queueOf(Operation<?> operation) {
        if (operation.needsOwnCall()) {
            return unbatched;
        }
        return switch (operation.kind) {
            case RENEW -> renewals;
            case RELEASE -> waiting < BATCH ? others : releases;
            case ACQUIRE, HISTORY, OTHER -> operation.urgent && waiting >= BATCH ? releases : others;
        };
    }

    private void remove(Queue<Operation<?>> queue) {
        queue.poll();
        waiting -= queue == others ? 1 : 0;
    }

    /** Skips an operation that was given up on its way here: its sender may have sent the next step already. */
    private int take(Queue<Operation<?>> queue, List<Operation<?>> batch, int limit) {
        int count = 0;
        for (Operation<?> next; count < limit && (next = queue.peek()) != null; remove(queue)) {
            if (!next.result().isDone()) {
                batch.add(next);
                count++;
            }
        }
        return count;
    }
}
