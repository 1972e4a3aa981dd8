package dev.holdfast.redis.store.connection;

import dev.holdfast.redis.store.config.ServerAddress;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stays subscribed to some channels. A connection that stops answering pings is replaced. */
public final class Subscription {
    private static final long CHECK_MILLIS = 500;
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(CHECK_MILLIS);
    private static final int CHECKS_PER_PING = 4;
    /** Some proxies refuse by hanging up. This many times in a row is no accident. */
    private static final int HANG_UPS = 3;

    /** What happens on a subscription. All of it is told on the I/O thread. */
    public interface Handler {

        void received(String channel, String message);

        /** Messages arrive from now on. Earlier ones may have been missed. */
        void subscribed();

        /** The server does not allow it. This is told once. */
        void refused();

        /** Tells whether messages still reach this server. */
        default boolean isPublishedTo(ServerAddress server) {
            return true;
        }
    }

    private final EventExecutor ioThread;
    private final Dialler dialler;
    private final List<String> channels;
    private final Handler handler;
    private final ReconnectingConnection<StatefulRedisPubSubConnection<String, String>> link;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();

    // The rest belongs to the I/O thread.
    private boolean subscribed;
    private boolean refusalTold;
    private boolean awaitingAnswer;
    private int hangUps;
    private int checks;
    private long checkedAt = System.nanoTime();

    public Subscription(
            Connector connector,
            Supplier<CompletableFuture<StatefulRedisPubSubConnection<String, String>>> subscribeTo,
            List<String> channels,
            Handler handler) {
        this.ioThread = connector.ioThread();
        this.dialler = connector.dialler();
        this.channels = channels;
        this.handler = handler;
        this.link = new ReconnectingConnection<>(
                connector, subscribeTo, this::connected, failure -> firstAttempt.complete(null));
    }

    /** Connects, and completes when the first attempt to subscribe has ended, well or not. */
    public CompletableFuture<Void> start() {
        var unused = IoTasks.repeat(ioThread, CHECK_MILLIS, this::check);
        ioThread.execute(this::check);
        return firstAttempt;
    }

    /** Returns the connection, if messages can be expected on it. */
    public @Nullable StatefulRedisPubSubConnection<String, String> connection() {
        return subscribed ? link.connection() : null;
    }

    /** Leaves the present server for the one that a new connection leads to. */
    public void move() {
        link.forget();
        check();
    }

    public void close() {
        link.close();
    }

    private void connected(StatefulRedisPubSubConnection<String, String> connection) {
        subscribed = false;
        awaitingAnswer = true;
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String from, String message) {
                handler.received(from, message);
            }
        });
        var unused = connection
                .async()
                .subscribe(channels.toArray(String[]::new))
                .whenCompleteAsync((done, failure) -> subscribeEnded(failure), ioThread);
    }

    private void subscribeEnded(@Nullable Throwable failure) {
        if (failure == null) {
            subscribed = true;
            hangUps = 0;
            handler.subscribed();
        } else if ((failure instanceof RedisCommandExecutionException || ++hangUps >= HANG_UPS) && !refusalTold) {
            refusalTold = true;
            handler.refused();
        }
        answered(failure);
        firstAttempt.complete(null);
    }

    private void check() {
        // After a pause of this process, an answer may be waiting unread.
        boolean paused = System.nanoTime() - checkedAt > 2 * CHECK_NANOS;
        checkedAt = System.nanoTime();
        link.maintain(CHECK_NANOS);
        var connection = link.connection();
        if (connection == null) {
            return;
        }
        if (!handler.isPublishedTo(dialler.peerOf(connection).server())) {
            move();
        } else if (awaitingAnswer) {
            if (!paused) {
                link.dial(CHECK_NANOS);
            }
        } else if (++checks % CHECKS_PER_PING == 0) {
            awaitingAnswer = true;
            var unused = connection.async().ping().whenCompleteAsync((pong, failure) -> answered(failure), ioThread);
        }
    }

    private void answered(@Nullable Throwable failure) {
        if (failure == null || failure instanceof RedisCommandExecutionException) {
            awaitingAnswer = false;
            link.heard();
        }
    }
}
