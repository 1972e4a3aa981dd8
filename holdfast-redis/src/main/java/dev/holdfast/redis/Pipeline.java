package dev.holdfast.redis;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Text;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends operations over one connection. A lone operation leaves at once; those that gather while the I/O thread is busy
 * or calls are in flight leave together. Renewals have a queue of their own, so no backlog of other work holds them up.
 */
final class Pipeline {
    /** Per queue. It keeps one call, during which Redis serves nobody else, to about a millisecond. */
    private static final int BATCH = 128;
    /** With this many calls in flight, only full batches are sent. */
    private static final int CALLS = 2;
    /** Callers that a reply has woken get to send after this many, so that Redis works while the rest are woken. */
    private static final int STAGGER = 32;

    private static final int MAX_CALLS = 32;
    private static final long WATCH_MILLIS = 25;

    private final EventExecutor ioThread;
    private final Script script;
    private final Failures failures;
    private final Duration timeout;
    private final Link<StatefulRedisConnection<String, String>> link;

    private final Queue<Operation<?>> newRenewals = new ConcurrentLinkedQueue<>();
    private final Queue<Operation<?>> newOthers = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean flushDue = new AtomicBoolean();

    private volatile boolean closed;

    // The rest belongs to the I/O thread.
    private final Queue<Call> inFlight = new ArrayDeque<>();
    private final Patience patience = new Patience();
    private boolean lastCallWasFull;
    private boolean watching;
    private long silentSince;

    Pipeline(Connector connector, RedisSettings settings, Script script, Failures failures) {
        this.ioThread = connector.ioThread();
        this.script = script;
        this.failures = failures;
        this.timeout = settings.timeout();
        this.link = new Link<>(ioThread, connector::connect, fresh -> connected(), this::dialFailed);
    }

    void start(StatefulRedisConnection<String, String> first) {
        ioThread.execute(() -> link.adopt(first));
    }

    <T> CompletableFuture<T> submit(Operation<T> operation) {
        return submit(newOthers, operation);
    }

    <T> CompletableFuture<T> submitRenewal(Operation<T> operation) {
        return submit(newRenewals, operation);
    }

    void close() {
        closed = true;
        ioThread.execute(() -> {
            failAll(closedFailure());
            link.close();
        });
    }

    private <T> CompletableFuture<T> submit(Queue<Operation<?>> queue, Operation<T> operation) {
        queue.add(operation);
        try {
            if (!flushDue.get() && !flushDue.getAndSet(true)) {
                ioThread.execute(this::flush);
            }
        } catch (RejectedExecutionException threadEnded) {
            closed = true;
        }
        if (closed) {
            failUnsent(closedFailure());
        }
        return operation.result();
    }

    private void flush() {
        flushDue.set(false);
        while (hasUnsent() && !closed) {
            watch();
            StatefulRedisConnection<String, String> connection = link.connection();
            if (connection == null) {
                link.dial(allowedSilence());
                return;
            }
            if (inFlight.size() >= (lastCallWasFull ? MAX_CALLS : CALLS)) {
                // The next reply flushes, so until then nobody need wake this thread.
                flushDue.set(true);
                return;
            }
            List<Operation<?>> batch = new ArrayList<>();
            int renewals = drain(newRenewals, batch);
            lastCallWasFull = Math.max(renewals, drain(newOthers, batch)) == BATCH;
            send(connection, batch, false);
        }
    }

    private static int drain(Queue<Operation<?>> queue, List<Operation<?>> batch) {
        int count = 0;
        for (Operation<?> next; count < BATCH && (next = queue.poll()) != null; count++) {
            batch.add(next);
        }
        return count;
    }

    private void send(
            StatefulRedisConnection<String, String> connection, List<Operation<?>> batch, boolean withSource) {
        if (inFlight.isEmpty()) {
            silentSince = System.nanoTime();
        }
        Call call = new Call(connection, batch);
        inFlight.add(call);
        var command = script.call(batch, withSource);
        var unused = command.handle((replies, failure) -> {
            if (ioThread.inEventLoop()) {
                ended(call, replies, failure);
            } else {
                ioThread.execute(() -> ended(call, replies, failure));
            }
            return null;
        });
        connection.dispatch(command);
    }

    private void ended(Call call, @Nullable List<Object> replies, @Nullable Throwable failure) {
        if (!inFlight.remove(call)) {
            return;
        }
        // Whatever the outcomes set off leaves in one batch.
        flushDue.set(true);
        if (failure == null || failure instanceof RedisCommandExecutionException) {
            long now = System.nanoTime();
            patience.answeredAfter(now - silentSince, now);
            silentSince = now;
            link.heard();
        }
        if (failure instanceof RedisNoScriptException) {
            send(call.connection, call.operations, true);
        } else if (failure != null && call.operations.size() > 1 && Failures.isForbidden(failure)) {
            // Redis refuses a whole call for one key that the user may not touch.
            call.operations.forEach(operation -> send(call.connection, List.of(operation), false));
        } else if (failure != null) {
            call.fail(failures.ofCommand(failure));
            dropIfDemoted(String.valueOf(failure.getMessage()));
        } else if (replies == null || replies.size() != call.operations.size()) {
            call.fail(failures.unavailable("sent a reply that is not the script's", null));
        } else {
            for (int i = 0; i < replies.size(); i++) {
                deliver(call.operations.get(i), replies.get(i));
                if (i % STAGGER == STAGGER - 1) {
                    flush();
                }
            }
        }
        if (failure == null && inFlight.isEmpty()) {
            flush();
        } else {
            // After the replies that have already arrived.
            ioThread.execute(this::flush);
        }
    }

    private void deliver(Operation<?> operation, Object reply) {
        if (reply instanceof List<?> parts && parts.get(0).equals("error")) {
            String error = String.valueOf(parts.get(1));
            operation.fail(failures.ofReply(error));
            dropIfDemoted(error);
        } else {
            operation.complete(reply);
        }
    }

    /** After a failover the same address may lead to the new master, but only on a new connection. */
    private void dropIfDemoted(String error) {
        if (error.contains("READONLY")) {
            link.drop();
        }
    }

    private void connected() {
        if (!inFlight.isEmpty()) {
            patience.gaveUpAfter(allowedSilence(), System.nanoTime());
        }
        failInFlight(failures.unavailable("stopped answering, and the connection was replaced", null));
        flush();
    }

    private void dialFailed(Throwable failure) {
        if (link.connection() == null) {
            // Once the client has worked, even a refused password may be a passing state of a restarting server.
            failUnsent(failures.ofConnect(failure));
        }
    }

    private void watch() {
        if (!watching) {
            watching = true;
            silentSince = System.nanoTime();
            checkSoon();
        }
    }

    private void checkSoon() {
        var unused = ioThread.schedule(this::check, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void check() {
        if (closed || (inFlight.isEmpty() && !hasUnsent())) {
            watching = false;
            return;
        }
        checkSoon();
        long silence = System.nanoTime() - silentSince;
        if (silence > timeout.toNanos()) {
            silentSince = System.nanoTime();
            failAll(failures.unavailable("did not answer within " + Text.of(timeout), null));
            link.drop();
            flush();
        } else if (silence > allowedSilence() || link.connection() == null) {
            link.dial(allowedSilence());
        }
    }

    private long allowedSilence() {
        Stream<Operation<?>> sent = inFlight.stream().flatMap(call -> call.operations.stream());
        return patience.allowedSilence(
                Stream.concat(sent, newRenewals.stream().limit(MAX_CALLS * BATCH))
                        .mapToLong(Operation::leaseMillis)
                        .min()
                        .orElse(Operation.NO_LEASE),
                silentSince);
    }

    private boolean hasUnsent() {
        return !newRenewals.isEmpty() || !newOthers.isEmpty();
    }

    private void failAll(RuntimeException failure) {
        failInFlight(failure);
        failUnsent(failure);
    }

    private void failInFlight(RuntimeException failure) {
        List<Call> failed = List.copyOf(inFlight);
        inFlight.clear();
        failed.forEach(call -> call.fail(failure));
    }

    private void failUnsent(RuntimeException cause) {
        NotSentException failure = new NotSentException(cause.getMessage(), cause.getCause());
        List<Operation<?>> failed = new ArrayList<>();
        while (hasUnsent()) {
            drain(newRenewals, failed);
            drain(newOthers, failed);
        }
        failed.forEach(operation -> operation.fail(failure));
    }

    private static StoreUnavailableException closedFailure() {
        return new StoreUnavailableException("the client is closed");
    }

    private static final class Call {
        final StatefulRedisConnection<String, String> connection;
        final List<Operation<?>> operations;

        Call(StatefulRedisConnection<String, String> connection, List<Operation<?>> operations) {
            this.connection = connection;
            this.operations = operations;
        }

        void fail(RuntimeException failure) {
            operations.forEach(operation -> operation.fail(failure));
        }
    }
}
