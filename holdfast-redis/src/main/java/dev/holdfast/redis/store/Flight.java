package dev.holdfast.redis.store;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;

/** The calls of a pipeline that have no reply yet, and how long it has heard nothing. Only the I/O thread may use it. */
final class Flight {
    private final Queue<Call> calls = new ArrayDeque<>();
    private final Patience patience = new Patience();
    private int rounds;
    private long silentSince;

    boolean isEmpty() {
        return calls.isEmpty();
    }

    int rounds() {
        return rounds;
    }

    void add(Call call) {
        if (calls.isEmpty()) {
            restartSilence();
        }
        calls.add(call);
        rounds += call.endsRound ? 1 : 0;
    }

    /** Takes out a call that has ended. False means that it had been given up. */
    boolean remove(Call call) {
        boolean awaited = calls.remove(call);
        rounds -= awaited && call.endsRound ? 1 : 0;
        return awaited;
    }

    void failAll(RuntimeException failure) {
        List<Call> failed = List.copyOf(calls);
        calls.clear();
        rounds = 0;
        failed.forEach(call -> call.fail(failure));
    }

    /** Notes that the server has answered. */
    void heard() {
        long now = System.nanoTime();
        patience.answeredAfter(now - silentSince, now);
        silentSince = now;
    }

    /** Notes that a connection was replaced after this much silence. */
    void gaveUpAfter(long silence) {
        patience.gaveUpAfter(silence, System.nanoTime());
    }

    void restartSilence() {
        silentSince = System.nanoTime();
    }

    long silence() {
        return System.nanoTime() - silentSince;
    }

    /** Returns how long the silence may last, given the leases that depend on these calls or on unsent operations. */
    long allowedSilence(Stream<Operation<?>> unsent) {
        long shortestLease = Stream.concat(calls.stream().flatMap(call -> call.operations.stream()), unsent)
                .mapToLong(Operation::leaseMillis)
                .min()
                .orElse(Operation.NO_LEASE);
        return patience.allowedSilence(shortestLease, silentSince);
    }
}
