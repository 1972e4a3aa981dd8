package dev.holdfast.redis.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The operations that a pipeline has yet to send. Renewals queue apart, so no backlog of other work holds them up. */
final class Backlog {
    /** Per queue. It keeps one call, during which Redis serves nobody else, to about a millisecond. */
    static final int BATCH = 128;

    private final Queue<Operation<?>> renewals = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> others = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> loners = new ConcurrentLinkedQueue<>();

    void add(Operation<?> operation) {
        (operation.travelsAlone() ? loners : operation.kind == Operation.Kind.RENEW ? renewals : others).add(operation);
    }

    boolean isEmpty() {
        return renewals.isEmpty() && others.isEmpty() && loners.isEmpty();
    }

    boolean hasLoners() {
        return !loners.isEmpty();
    }

    /** Moves operations that may share a call into {@code batch}, and tells whether a queue filled its share. */
    boolean takeBatch(List<Operation<?>> batch) {
        return Math.max(drain(renewals, batch), drain(others, batch)) == BATCH;
    }

    List<Operation<?>> takeLoners() {
        List<Operation<?>> taken = new ArrayList<>();
        drain(loners, taken);
        return taken;
    }

    List<Operation<?>> takeAll() {
        List<Operation<?>> taken = new ArrayList<>();
        while (!isEmpty()) {
            takeBatch(taken);
            drain(loners, taken);
        }
        return taken;
    }

    Stream<Operation<?>> renewals() {
        return renewals.stream();
    }

    private static int drain(Queue<Operation<?>> queue, List<Operation<?>> batch) {
        int count = 0;
        for (Operation<?> next; count < BATCH && (next = queue.poll()) != null; count++) {
            batch.add(next);
        }
        return count;
    }
}
