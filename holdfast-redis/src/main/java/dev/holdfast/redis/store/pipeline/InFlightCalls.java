package dev.holdfast.redis.store.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.redis.store.protocol.Operation;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The calls of a pipeline that have no reply yet, and how long it has heard nothing. Only the I/O thread may use it. */
final class InFlightCalls {
    /** How often {@link #silence()} is to be asked while anything is awaited. */
    static final long WATCH_MILLIS = 25;
    /** If nobody has looked at the clock for this long, it was this process that stood still. */
    private static final long PAUSE_NANOS = MILLISECONDS.toNanos(4 * WATCH_MILLIS);

    private final Queue<WireCall> calls = new ConcurrentLinkedQueue<>();
    private final SilenceTimeout timeout = new SilenceTimeout();
    private final SendWindow window;
    private int rounds;
    private long silentSince;
    private long lookedAt;
    private long roundEndedAt = System.nanoTime();

    InFlightCalls(int maxRounds) {
        window = new SendWindow(maxRounds);
    }

    boolean isEmpty() {
        return calls.isEmpty();
    }

    /** Tells whether another round may leave, after a full batch or after a small one. */
    boolean hasRoom(boolean backlogged) {
        return rounds < (backlogged ? window.rounds() : window.smallRounds());
    }

    void add(WireCall call) {
        call.alone = calls.isEmpty() && call.operations.size() == 1;
        call.sentAt = System.nanoTime();
        if (calls.isEmpty()) {
            restartSilence();
        }
        calls.add(call);
        rounds += call.endsRound ? 1 : 0;
    }

    /** Tells whether this call has waited longest, and so is the one that the next reply must belong to. */
    boolean isNext(WireCall call) {
        return calls.peek() == call;
    }

    /** Takes out a call that has ended. False means that it had been given up. */
    boolean remove(WireCall call) {
        boolean awaited = calls.remove(call);
        rounds -= awaited && call.endsRound ? 1 : 0;
        return awaited;
    }

    void failAll(RuntimeException failure) {
        List<WireCall> failed = List.copyOf(calls);
        calls.clear();
        rounds = 0;
        failed.forEach(call -> call.fail(failure));
    }

    /** Notes that the server has answered this call. */
    void heard(WireCall call) {
        long silence = silence();
        long now = lookedAt;
        timeout.answeredAfter(silence, now);
        silentSince = now;
        if (call.endsRound) {
            window.answered(now - call.sentAt, now - roundEndedAt, call.alone);
            roundEndedAt = now;
        }
    }

    /** Notes that a connection was replaced after this much silence. */
    void gaveUpAfter(long silence) {
        timeout.gaveUpAfter(silence, System.nanoTime());
    }

    void restartSilence() {
        silentSince = System.nanoTime();
        lookedAt = silentSince;
    }

    /** Returns how long the server has been silent while this process could have heard it. */
    long silence() {
        long now = System.nanoTime();
        if (now - lookedAt > PAUSE_NANOS) {
            silentSince += now - lookedAt - MILLISECONDS.toNanos(WATCH_MILLIS);
        }
        lookedAt = now;
        return now - silentSince;
    }

    /** Returns how long the silence may last, given the leases that depend on these calls or on unsent operations. */
    long allowedSilence(Stream<Operation<?>> unsent) {
        long shortestLease = Stream.concat(calls.stream().flatMap(call -> call.operations.stream()), unsent)
                .mapToLong(Operation::leaseMillis)
                .min()
                .orElse(Operation.NO_LEASE);
        return timeout.allowedSilence(shortestLease, silentSince);
    }
}
