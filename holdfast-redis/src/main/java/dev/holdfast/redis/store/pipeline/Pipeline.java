package dev.holdfast.redis.store.pipeline;

import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.ErrorTranslator;
import dev.holdfast.redis.store.connection.IoTasks;
import dev.holdfast.redis.store.connection.ReconnectingConnection;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.util.Text;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends operations over one connection. A lone operation leaves at once; those that gather while the I/O thread is busy
 * or calls are in flight leave together, as a round: one call, or on a sharded server one for each slot.
 */
final class Pipeline {
    private static final int MAX_ROUNDS = 32;
    /** A round of many calls takes Redis several times as long, and a renewal waits for all that are ahead of it. */
    private static final int MAX_SHARDED_ROUNDS = 8;

    /** An idle connection is pinged at every other tick, which is within the shortest idle time-out that Redis has. */
    private static final long TICK_MILLIS = 400;

    private final RedisNode node;
    private final Connector connector;
    private final EventExecutor ioThread;
    private final ErrorTranslator failures;
    private final Duration timeout;
    private final @Nullable ReplicaConfirmations confirmations;
    private final ReconnectingConnection<StatefulRedisConnection<String, String>> link;

    private final Backlog backlog = new Backlog();
    private final Runnable flush = this::flush;

    /** Whether the I/O thread will look at the backlog without being woken. */
    private volatile boolean flushDue;
    /** Present once the pipeline is closed, and takes what it has not sent. */
    private volatile @Nullable Consumer<Operation<?>> onUnsent;

    // The rest belongs to the I/O thread.
    private final InFlightCalls inFlight;
    private final CallWriter writer;
    private final ReplyHandler replies;
    private final UnfinishedOperations unfinished = new UnfinishedOperations();
    private boolean backlogged;
    private boolean watching;
    private @Nullable Future<?> ticker;
    private boolean sentSinceTick;
    /** A throw that has yet to be cleaned up after. */
    private @Nullable Throwable fault;

    Pipeline(RedisNode node, Connector connector, LockScript script, @Nullable ReplicaConfirmations confirmations) {
        this.node = node;
        this.connector = connector;
        this.ioThread = connector.ioThread();
        this.failures = node.failures();
        this.timeout = connector.settings().timeout();
        this.confirmations = confirmations;
        this.link = new ReconnectingConnection<>(connector, node::connect, this::connected, this::dialFailed);
        this.inFlight = new InFlightCalls(script.isSharded() ? MAX_SHARDED_ROUNDS : MAX_ROUNDS);
        this.writer = new CallWriter(script, inFlight, ioThread, this::ended);
        this.replies = new ReplyHandler(node, connector.dialler(), link, writer, confirmations, flush);
    }

    /** Starts on a connection that is already open, or else opens one. */
    void start(@Nullable StatefulRedisConnection<String, String> first) {
        ioThread.execute(() -> {
            startTicking();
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
            if (!flushDue) {
                flushDue = true;
                IoTasks.execute(ioThread, flush);
            }
        } catch (RejectedExecutionException threadEnded) {
            onUnsent = connector::refuse;
        } catch (Throwable noStackOrNoHeap) {
            // The operation is queued, and leaves with the next caller's or at the next tick.
            flushDue = false;
        }
        Consumer<Operation<?>> next = onUnsent;
        if (next != null) {
            backlog.drainArrivals(next);
        }
    }

    /** Fails what is in flight, and gives what is unsent, now or later, to {@code next}. Only on the I/O thread. */
    void close(RuntimeException why, Consumer<Operation<?>> next) {
        onUnsent = next;
        if (ticker != null) {
            ticker.cancel(false);
        }
        failInFlight(why);
        backlog.drain(next);
        link.close();
    }

    /** Fails all that has left the backlog, wherever it is by now. Only on the I/O thread. */
    void failUnfinished(RuntimeException why) {
        unfinished.failOlderThan(0, () -> why);
    }

    boolean isIdle() {
        return inFlight.isEmpty() && backlog.isEmpty() && (confirmations == null || !confirmations.isBusy());
    }

    boolean isConnected() {
        return link.connection() != null;
    }

    private void flush() {
        flushDue = false;
        try {
            if (fault == null && onUnsent == null) {
                sendBacklog();
            }
        } catch (Throwable thrown) {
            recoverFrom(thrown);
        }
    }

    private void sendBacklog() {
        if (confirmations != null && confirmations.isBusy()) {
            WireCall wait = inFlight.isEmpty() ? confirmations.nextWait() : null;
            if (wait != null) {
                watch();
                writer.send(wait, false);
            }
            return;
        }
        while (onUnsent == null && !backlog.isEmpty()) {
            watch();
            StatefulRedisConnection<String, String> connection = link.connection();
            if (connection == null) {
                link.dial(allowedSilence());
                return;
            }
            if (!inFlight.hasRoom(backlogged)) {
                // The next reply flushes, so until then nobody need wake this thread.
                flushDue = true;
                return;
            }
            sentSinceTick = true;
            unfinished.forgetFinished();
            List<Operation<?>> batch = unfinished.newBatch();
            backlogged = backlog.takeBatch(batch);
            List<Operation<?>> unbatched = List.of();
            if (backlog.hasUnbatched()) {
                unbatched = unfinished.newBatch();
                backlog.takeUnbatched(unbatched);
            }
            writer.sendRound(connection, batch, unbatched);
        }
    }

    private void ended(WireCall call, @Nullable List<Object> answers, @Nullable Throwable failure) {
        try {
            boolean inOrder = inFlight.isNext(call);
            if (fault != null || !inFlight.remove(call)) {
                return;
            }
            // Whatever the outcomes set off leaves in one batch.
            flushDue = true;
            if (failure != null && !(failure instanceof RedisCommandExecutionException)) {
                // Lettuce keeps a connection that was half written or half read, and would pair its replies wrongly.
                abandon(call, failures.ofScript(failure));
            } else if (!inOrder) {
                abandon(call, failures.unavailable("sent a reply that may be that of an earlier call", null));
            } else {
                inFlight.heard(call);
                link.heard();
                replies.answered(call, answers, failure);
            }
            if (failure == null && inFlight.isEmpty()) {
                flush();
            } else if (call.endsRound || inFlight.isEmpty()) {
                // After the replies that have already arrived.
                ioThread.execute(flush);
            }
        } catch (Throwable thrown) {
            recoverFrom(thrown);
        }
    }

    /** Gives up a call, its connection, and all else that is on it. */
    private void abandon(WireCall call, RuntimeException failure) {
        call.fail(failure);
        if (link.uses(call.connection)) {
            failInFlight(failure);
            link.drop();
        }
    }

    /** After a throw nothing is known of what was under way, so all of it fails. If this throws too, a tick goes on. */
    private void recoverFrom(Throwable thrown) {
        fault = thrown;
        try {
            link.drop();
            RuntimeException failure = failures.ofOwnFault(thrown);
            failInFlight(failure);
            failUnfinished(failure);
            fault = null;
            flushDue = false;
            IoTasks.warn("A connection to Redis is being replaced after a failure in this process", thrown);
        } catch (Throwable again) {
            flushDue = false;
        }
    }

    private void connected(StatefulRedisConnection<String, String> fresh) {
        if (!inFlight.isEmpty()) {
            inFlight.gaveUpAfter(allowedSilence());
        }
        failInFlight(failures.unavailable("stopped answering, and the connection was replaced", null));
        replies.connected(fresh);
        flush();
    }

    private void dialFailed(Throwable failure) {
        if (link.connection() == null) {
            // Once the client has worked, even a refused password may be a passing state of a restarting server.
            failUnsent(failures.ofConnect(failure));
            node.troubled();
        }
    }

    private void startTicking() {
        if (ticker == null && onUnsent == null) {
            ticker = IoTasks.repeat(ioThread, TICK_MILLIS, this::tick);
        }
    }

    /** Keeps a connection ready for the next call, and picks up whatever a throw has left lying. */
    private void tick() {
        if (fault != null) {
            recoverFrom(fault);
        }
        unfinished.tick();
        unfinished.failOlderThan(2 * (timeout.toMillis() / TICK_MILLIS + 1), this::timedOut);
        link.maintain(allowedSilence());
        if (!sentSinceTick && isConnected() && isIdle()) {
            backlog.add(Operation.command("PING"));
        }
        sentSinceTick = false;
        flush();
        if (!inFlight.isEmpty()) {
            watch();
        }
    }

    private void watch() {
        if (!watching) {
            startTicking();
            inFlight.restartSilence();
            checkSoon();
        }
    }

    private void checkSoon() {
        var unused = ioThread.schedule(this::check, InFlightCalls.WATCH_MILLIS, TimeUnit.MILLISECONDS);
        watching = true;
    }

    private void check() {
        watching = false;
        try {
            if (onUnsent == null && !(inFlight.isEmpty() && backlog.isEmpty())) {
                checkSoon();
                checkSilence();
            }
        } catch (Throwable thrown) {
            recoverFrom(thrown);
        }
    }

    private void checkSilence() {
        long silence = inFlight.silence();
        if (confirmations != null && confirmations.isWaiting()) {
            silence -= TimeUnit.MILLISECONDS.toNanos(ReplicaConfirmations.LONGEST_WAIT_MILLIS);
        }
        if (silence > timeout.toNanos()) {
            inFlight.restartSilence();
            RuntimeException failure = timedOut();
            failInFlight(failure);
            failUnsent(failure);
            link.drop();
            flush();
        } else if (silence > allowedSilence() || link.connection() == null) {
            link.dial(allowedSilence());
            node.troubled();
        }
    }

    private RuntimeException timedOut() {
        return failures.unavailable("did not answer within " + Text.of(timeout), null);
    }

    private long allowedSilence() {
        return inFlight.allowedSilence(backlog.urgentRenewals());
    }

    private void failInFlight(RuntimeException failure) {
        inFlight.failAll(failure);
        if (confirmations != null) {
            confirmations.reset(failure);
        }
    }

    private void failUnsent(RuntimeException cause) {
        RuntimeException failure = ErrorTranslator.notSent(cause);
        backlog.drain(operation -> operation.fail(failure));
    }
}
