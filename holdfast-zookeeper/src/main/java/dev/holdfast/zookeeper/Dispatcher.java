package dev.holdfast.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Threads;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that starts every operation, so that a caller's full stack cannot leave one half begun.
 *
 * <p>ZooKeeper answers a session's calls in order. Heartbeats and renewals therefore leave at once, and all other
 * operations wait here, in order, while too many are under way.
 */
final class Dispatcher {
    private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);

    private static final int MAX_RUNNING = 64;
    /** No operation takes this many, so one that has outlasted them has lost its next step to an Error. */
    private static final int MAX_ROUND_TRIPS = 16;

    private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(250);
    private static final long PAUSE_AFTER_ERROR = MILLISECONDS.toNanos(20);

    private final SessionKeeper sessions;
    private final Thread thread = new Threads("zookeeper").newThread(this::runUntilClosed);
    private final Queue<Operation<?>> renewals = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> waiting = new ConcurrentLinkedQueue<>();
    /** The operations under way, but for renewals, each with the heartbeat's count of round trips at its start. */
    private final Map<Operation<?>, Long> running = new ConcurrentHashMap<>();

    private @Nullable Session present;
    private long checkedRoundTrips;
    private volatile boolean closed;

    Dispatcher(SessionKeeper sessions) {
        this.sessions = sessions;
    }

    void start() {
        thread.start();
    }

    /** Queues an operation. Completing the result, as a time-out does, withdraws one that has not started. */
    <T> CompletableFuture<T> submit(Operation.Kind kind, Function<Session, CompletableFuture<T>> action) {
        Operation<T> operation = new Operation<>(kind, action);
        (kind == Operation.Kind.RENEWAL ? renewals : waiting).add(operation);
        LockSupport.unpark(thread);
        if (closed) {
            refuseQueued();
        }
        return operation.result;
    }

    void close() {
        closed = true;
        LockSupport.unpark(thread);
        Threads.join(thread);
        refuseQueued();
    }

    private void refuseQueued() {
        for (Operation<?> next; (next = renewals.poll()) != null || (next = waiting.poll()) != null; ) {
            next.result.completeExceptionally(new NotSentException("the client is closed", null));
        }
    }

    private void runUntilClosed() {
        while (!closed) {
            try {
                long pause = Math.min(sessions.maintain(), LONGEST_PAUSE);
                if (sessions.first.isCompletedExceptionally() || !startNext(sessions.session())) {
                    LockSupport.parkNanos(this, pause);
                    Thread.interrupted();
                }
            } catch (Throwable e) {
                survive(e);
            }
        }
    }

    private void survive(Throwable failure) {
        try {
            LockSupport.parkNanos(PAUSE_AFTER_ERROR);
            if (!closed) {
                log.error("A step of the ZooKeeper store failed, and it carries on", failure);
            }
        } catch (Throwable again) {
            // Logging needs memory too, and every lease of the client depends on this thread.
        }
    }

    /** Starts a renewal and another operation, if it may, and tells whether it has started any. */
    private boolean startNext(Session session) {
        review(session);
        Operation<?> renewal = renewals.poll();
        if (renewal != null) {
            renewal.start(session, () -> {});
        }
        Operation<?> next = running.size() < MAX_RUNNING || session.refusal() != null ? waiting.peek() : null;
        if (next != null) {
            // Noted before it leaves the queue, so that a release is always in one place or the other.
            running.put(next, session.heartbeat.roundTrips());
            waiting.poll();
            next.start(session, () -> {
                running.remove(next);
                if (!waiting.isEmpty()) {
                    LockSupport.unpark(thread);
                }
            });
        }
        return renewal != null || next != null;
    }

    /** An operation that never ends holds up its request, whose node would stay for as long as the session. */
    private void review(Session session) {
        if (session != present) {
            running.clear();
            present = session;
        }
        long roundTrips = session.heartbeat.roundTrips();
        if (roundTrips != checkedRoundTrips) {
            checkedRoundTrips = roundTrips;
            if (running.values().stream().anyMatch(atStart -> roundTrips - atStart > MAX_ROUND_TRIPS)) {
                session.abandon("an operation never ended");
            }
        }
    }
}
