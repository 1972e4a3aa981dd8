package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.spi.Answer;
import dev.holdfast.util.Futures;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds back the grants and renewals of one pipeline until {@code WAIT}, on the connection that wrote them, shows that
 * enough replicas have them. Only the I/O thread may use it.
 */
final class ReplicaConfirmations {
    private static final Logger log = LoggerFactory.getLogger(ReplicaConfirmations.class);

    /**
     * An operation may sit out one stalled {@code WAIT} and then its own, and Redis ends each up to 100 ms late. Both
     * must fit in the time that a call with no wait gives the store.
     */
    static final long WAIT_MILLIS = 250;

    static final long LONGEST_WAIT_MILLIS = WAIT_MILLIS + 100;

    private final int replicas;
    private final ErrorTranslator failures;

    private List<Held<?>> held = new ArrayList<>();
    private @Nullable StatefulRedisConnection<String, String> writer;
    private boolean waiting;
    private boolean warned;

    ReplicaConfirmations(int replicas, ErrorTranslator failures) {
        this.replicas = replicas;
        this.failures = failures;
    }

    /** Takes a reply. A refusal promises nothing, so it is passed on at once. */
    <T> void take(Operation<T> operation, Object reply, StatefulRedisConnection<String, String> connection) {
        T value = operation.read(reply);
        if (value instanceof Answer.Granted || (value instanceof Boolean renewed && renewed)) {
            if (connection != writer) {
                abandon(failures.unavailable("broke the connection before its replicas had answered", null));
                writer = connection;
            }
            held.add(new Held<>(operation.result(), value));
        } else if (value != null) {
            operation.result().complete(value);
        }
    }

    /** Tells whether further calls should stay back: they would only put off the {@code WAIT}, or queue behind it. */
    boolean isBusy() {
        return waiting || !held.isEmpty();
    }

    boolean isWaiting() {
        return waiting;
    }

    /** Returns the {@code WAIT} for all that is held back, if one is due. */
    @Nullable
    WireCall nextWait() {
        if (waiting || held.isEmpty() || writer == null) {
            return null;
        }
        List<Held<?>> covered = held;
        held = new ArrayList<>();
        waiting = true;
        Operation<List<Object>> wait =
                Operation.command("WAIT", Integer.toString(replicas), Long.toString(WAIT_MILLIS));
        var unused = wait.result().thenApply(reply -> (Long) reply.get(0)).whenComplete((count, failure) -> {
            waiting = false;
            if (failure == null) {
                counted(covered, count);
            } else {
                fail(covered, Futures.unwrap(failure));
            }
        });
        return new WireCall(writer, List.of(wait), true);
    }

    void abandon(RuntimeException failure) {
        List<Held<?>> abandoned = held;
        held = new ArrayList<>();
        fail(abandoned, failure);
    }

    /** Starts afresh, once no call is in flight any more. */
    void reset(RuntimeException failure) {
        waiting = false;
        abandon(failure);
    }

    /**
     * An unconfirmed grant is left in doubt, for the engine to repeat or withdraw. A release from here could be held up
     * on its way, and then remove the grant after a repeat under the same id had been confirmed.
     */
    private void counted(List<Held<?>> covered, long count) {
        if (count >= replicas) {
            warned = false;
            covered.forEach(Held::confirm);
            return;
        }
        RuntimeException tooFew = failures.unconfirmed(count, WAIT_MILLIS);
        // A holder hears only that its lease ran out, so the log must say why.
        if (!warned && !(covered.get(0).value instanceof Answer)) {
            warned = true;
            log.warn("Renewals do not count, and leases will run out: {}", tooFew.getMessage());
        }
        fail(covered, tooFew);
    }

    private static void fail(List<Held<?>> writes, Throwable failure) {
        writes.forEach(one -> one.result.completeExceptionally(failure));
    }

    private record Held<T>(CompletableFuture<T> result, T value) {
        void confirm() {
            result.complete(value);
        }
    }
}
