package dev.holdfast.redis.store;

import dev.holdfast.util.Text;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends operations over one connection. A lone operation leaves at once; those that gather while the I/O thread is busy
 * or calls are in flight leave together, as a round: one call, or on a sharded server one for each slot.
 */
final class Pipeline {
    /** With this many rounds in flight, only full batches are sent. */
    private static final int ROUNDS = 2;
    /** Callers that a reply has woken get to send after this many, so that Redis works while the rest are woken. */
    private static final int STAGGER = 32;

    private static final int MAX_ROUNDS = 32;
    /** A round of many calls takes Redis several times as long, and a renewal waits for all that are ahead of it. */
    private static final int MAX_SHARDED_ROUNDS = 8;

    private static final long WATCH_MILLIS = 25;

    private final Node node;
    private final EventExecutor ioThread;
    private final Script script;
    private final Failures failures;
    private final Duration timeout;
    private final @Nullable Confirmations confirmations;
    private final Link<StatefulRedisConnection<String, String>> link;

    private final Backlog backlog = new Backlog();
    private final AtomicBoolean flushDue = new AtomicBoolean();

    /** Present once the pipeline is closed, and takes what it has not sent. */
    private volatile @Nullable Consumer<Operation<?>> heir;

    // The rest belongs to the I/O thread.
    private final Flight inFlight = new Flight();
    private boolean lastRoundWasFull;
    private boolean watching;

    Pipeline(Node node, Connector connector, Script script, @Nullable Confirmations confirmations) {
        this.node = node;
        this.ioThread = connector.ioThread();
        this.script = script;
        this.failures = node.failures();
        this.timeout = connector.settings().timeout();
        this.confirmations = confirmations;
        this.link = new Link<>(ioThread, node::connect, fresh -> connected(), this::dialFailed);
    }

    /** Starts on a connection that is already open, or else opens one. */
    void start(@Nullable StatefulRedisConnection<String, String> first) {
        ioThread.execute(() -> {
            if (first != null) {
                link.adopt(first);
            } else if (link.connection() == null) {
                link.dial(allowedSilence());
            }
        });
    }

    void submit(Operation<?> operation) {
        backlog.add(operation);
        try {
            if (!flushDue.get() && !flushDue.getAndSet(true)) {
                ioThread.execute(this::flush);
            }
        } catch (RejectedExecutionException threadEnded) {
            heir = Node::refuseAsClosed;
        }
        bequeath();
    }

    /** Fails what is in flight, and gives what is unsent, now or later, to {@code next}. Only on the I/O thread. */
    void close(RuntimeException why, Consumer<Operation<?>> next) {
        heir = next;
        link.close();
        failInFlight(why);
        bequeath();
    }

    boolean isIdle() {
        return inFlight.isEmpty() && backlog.isEmpty() && (confirmations == null || !confirmations.isBusy());
    }

    boolean isConnected() {
        return link.connection() != null;
    }

    private void bequeath() {
        Consumer<Operation<?>> next = heir;
        if (next != null) {
            backlog.takeAll().forEach(next);
        }
    }

    private void flush() {
        flushDue.set(false);
        if (confirmations != null && confirmations.isBusy()) {
            Call wait = inFlight.isEmpty() ? confirmations.nextWait() : null;
            if (wait != null) {
                watch();
                send(wait, false);
            }
            return;
        }
        while (!backlog.isEmpty() && heir == null) {
            watch();
            StatefulRedisConnection<String, String> connection = link.connection();
            if (connection == null) {
                link.dial(allowedSilence());
                return;
            }
            if (inFlight.rounds()
                    >= (!lastRoundWasFull ? ROUNDS : script.isSharded() ? MAX_SHARDED_ROUNDS : MAX_ROUNDS)) {
                // The next reply flushes, so until then nobody need wake this thread.
                flushDue.set(true);
                return;
            }
            List<Operation<?>> batch = new ArrayList<>();
            lastRoundWasFull = backlog.takeBatch(batch);
            if (script.isSharded() || backlog.hasLoners()) {
                sendInGroups(connection, batch);
            } else if (!batch.isEmpty()) {
                send(new Call(connection, batch, true), false);
            }
        }
    }

    private void sendInGroups(StatefulRedisConnection<String, String> connection, List<Operation<?>> batch) {
        List<List<Operation<?>>> groups = new ArrayList<>();
        if (!batch.isEmpty()) {
            groups.addAll(script.isSharded() ? Call.bySlot(batch) : List.of(batch));
        }
        backlog.takeLoners().forEach(loner -> groups.add(List.of(loner)));
        List<RedisCommand<String, String, ?>> commands = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            Call call = new Call(connection, groups.get(i), i == groups.size() - 1);
            if (call.isAsking()) {
                commands.add(asking());
            }
            commands.add(track(call, false));
        }
        connection.dispatch(commands);
    }

    private void send(Call call, boolean withSource) {
        if (call.isAsking()) {
            call.connection.dispatch(asking());
        }
        call.connection.dispatch(track(call, withSource));
    }

    /** Its own reply says nothing: without it, the call that follows is redirected. */
    private static RedisCommand<String, String, ?> asking() {
        return Call.command(CommandType.ASKING, List.of());
    }

    private RedisCommand<String, String, ?> track(Call call, boolean withSource) {
        inFlight.add(call);
        var command = call.encode(script, withSource);
        var unused = command.handle((replies, failure) -> {
            if (ioThread.inEventLoop()) {
                ended(call, replies, failure);
            } else {
                ioThread.execute(() -> ended(call, replies, failure));
            }
            return null;
        });
        return command;
    }

    private void ended(Call call, @Nullable List<Object> replies, @Nullable Throwable failure) {
        if (!inFlight.remove(call)) {
            return;
        }
        // Whatever the outcomes set off leaves in one batch.
        flushDue.set(true);
        if (failure == null || failure instanceof RedisCommandExecutionException) {
            inFlight.heard();
            link.heard();
        }
        if (failure != null) {
            failed(call, failure);
        } else if (replies != null && call.isPlainCommand()) {
            call.operations.get(0).complete(replies);
        } else if (replies == null || replies.size() != call.operations.size()) {
            call.fail(failures.unavailable("sent a reply that is not the script's", null));
        } else {
            for (int i = 0; i < replies.size(); i++) {
                deliver(call, call.operations.get(i), replies.get(i));
                if (i % STAGGER == STAGGER - 1 && confirmations == null) {
                    flush();
                }
            }
        }
        if (failure == null && inFlight.isEmpty()) {
            flush();
        } else if (call.endsRound || inFlight.isEmpty()) {
            // After the replies that have already arrived.
            ioThread.execute(this::flush);
        }
    }

    private void failed(Call call, Throwable failure) {
        String said = String.valueOf(failure.getMessage());
        if (failure instanceof RedisNoScriptException) {
            send(call, true);
        } else if (call.operations.size() > 1 && Failures.isForbidden(failure)) {
            // Redis refuses a whole call for one key that the user may not touch.
            call.operations.forEach(operation -> send(new Call(call.connection, List.of(operation), true), false));
        } else if (call.isPlainCommand()) {
            call.fail(failures.ofCommand(failure, String.valueOf(call.operations.get(0).command)));
        } else if (!(failure instanceof RedisCommandExecutionException && node.redirects(call.operations, said))) {
            call.fail(failures.ofScript(failure));
            dropIfDemoted(said);
        }
    }

    private void deliver(Call call, Operation<?> operation, Object reply) {
        if (reply instanceof List<?> parts && !parts.isEmpty() && "error".equals(parts.get(0))) {
            String error = String.valueOf(parts.get(1));
            operation.fail(failures.ofReply(error));
            dropIfDemoted(error);
        } else if (confirmations == null) {
            operation.complete(reply);
        } else {
            confirmations.take(operation, reply, call.connection);
        }
    }

    /** After a failover the same address may lead to the new master, but only on a new connection. */
    private void dropIfDemoted(String error) {
        if (error.contains("READONLY")) {
            link.drop();
            node.troubled();
        } else if (error.contains("cluster is down")) {
            // With cluster-allow-reads-when-down, a node that is cut off says so only from inside the script.
            node.troubled();
        }
    }

    private void connected() {
        if (!inFlight.isEmpty()) {
            inFlight.gaveUpAfter(allowedSilence());
        }
        failInFlight(failures.unavailable("stopped answering, and the connection was replaced", null));
        flush();
    }

    private void dialFailed(Throwable failure) {
        if (link.connection() == null) {
            // Once the client has worked, even a refused password may be a passing state of a restarting server.
            failUnsent(failures.ofConnect(failure));
            node.troubled();
        }
    }

    private void watch() {
        if (!watching) {
            watching = true;
            inFlight.restartSilence();
            checkSoon();
        }
    }

    private void checkSoon() {
        var unused = ioThread.schedule(this::check, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void check() {
        if (heir != null || (inFlight.isEmpty() && backlog.isEmpty())) {
            watching = false;
            return;
        }
        checkSoon();
        long silence = inFlight.silence();
        if (confirmations != null && confirmations.isWaiting()) {
            silence -= TimeUnit.MILLISECONDS.toNanos(Confirmations.LONGEST_WAIT_MILLIS);
        }
        if (silence > timeout.toNanos()) {
            inFlight.restartSilence();
            RuntimeException failure = failures.unavailable("did not answer within " + Text.of(timeout), null);
            failInFlight(failure);
            failUnsent(failure);
            link.drop();
            flush();
        } else if (silence > allowedSilence() || link.connection() == null) {
            link.dial(allowedSilence());
            node.troubled();
        }
    }

    private long allowedSilence() {
        return inFlight.allowedSilence(backlog.renewals().limit(MAX_ROUNDS * Backlog.BATCH));
    }

    private void failInFlight(RuntimeException failure) {
        inFlight.failAll(failure);
        if (confirmations != null) {
            confirmations.abandon(failure);
        }
    }

    private void failUnsent(RuntimeException cause) {
        RuntimeException failure = Failures.notSent(cause);
        backlog.takeAll().forEach(operation -> operation.fail(failure));
    }
}
