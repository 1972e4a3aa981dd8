package dev.holdfast.redis;

import dev.holdfast.spi.Store;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.netty.util.concurrent.EventExecutor;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hears the messages for one client, on a channel that it subscribes to once, and Redisson's releases of the names that
 * it waits for. A connection that stops answering pings is replaced.
 */
final class Subscriber {
    private static final Logger log = LoggerFactory.getLogger(Subscriber.class);
    private static final long CHECK_MILLIS = 500;
    private static final int CHECKS_PER_PING = 4;

    private final EventExecutor ioThread;
    private final Keys keys;
    private final String channel;
    private final Store.Listener listener;
    private final Link<StatefulRedisPubSubConnection<String, String>> link;
    private final CompletableFuture<Void> firstAttempt = new CompletableFuture<>();

    // The rest belongs to the I/O thread.
    /** For each of Redisson's channels, the names that wait on it, by the id of their request. */
    private final Map<String, Map<String, String>> watched = new HashMap<>();

    private boolean subscribed;
    private boolean refusalLogged;
    private boolean awaitingAnswer;
    private int checks;

    Subscriber(Connector connector, Keys keys, String clientId, Store.Listener listener) {
        this.ioThread = connector.ioThread();
        this.keys = keys;
        this.channel = keys.clientChannel(clientId);
        this.listener = listener;
        this.link = new Link<>(
                ioThread, connector::connectSubscriber, this::connected, failure -> firstAttempt.complete(null));
    }

    /** Connects, and completes when the first attempt to subscribe has ended, well or not. */
    CompletableFuture<Void> start() {
        var unused = ioThread.scheduleWithFixedDelay(this::check, 0, CHECK_MILLIS, TimeUnit.MILLISECONDS);
        return firstAttempt;
    }

    /** Tells whether wake-ups can be expected. Only the I/O thread may ask. */
    boolean isListening() {
        return subscribed && link.connection() != null;
    }

    /** Starts or stops listening for Redisson's release of a name, on behalf of one request. */
    void watch(String name, String id, boolean wanted) {
        try {
            ioThread.execute(() -> {
                if (wanted) {
                    startWatching(name, id);
                } else {
                    stopWatching(name, id);
                }
            });
        } catch (RejectedExecutionException closed) {
            log.debug("The client is closed, and so are its subscriptions", closed);
        }
    }

    void close() {
        ioThread.execute(link::close);
    }

    private void startWatching(String name, String id) {
        Map<String, String> names = watched.computeIfAbsent(Keys.redissonChannel(name), unused -> new HashMap<>());
        var connection = link.connection();
        if (names.put(id, name) == null && connection != null) {
            subscribeToRedisson(connection, name);
        }
    }

    private void stopWatching(String name, String id) {
        String redisson = Keys.redissonChannel(name);
        Map<String, String> names = watched.get(redisson);
        if (names != null && names.remove(id) != null && names.isEmpty()) {
            watched.remove(redisson);
            var connection = link.connection();
            if (connection != null) {
                var unused = connection.async().unsubscribe(redisson, keys.watchChannel(name));
            }
        }
    }

    private void subscribeToRedisson(StatefulRedisPubSubConnection<String, String> connection, String name) {
        // The release may have come between the refusal and now.
        var unused = connection
                .async()
                .subscribe(Keys.redissonChannel(name), keys.watchChannel(name))
                .thenRun(() -> listener.wake(name));
    }

    private void connected(StatefulRedisPubSubConnection<String, String> connection) {
        subscribed = false;
        awaitingAnswer = true;
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String from, String message) {
                received(from, message);
            }
        });
        var unused = connection
                .async()
                .subscribe(channel)
                .whenCompleteAsync(
                        (done, failure) -> {
                            if (failure == null) {
                                subscribed = true;
                                listener.wakeAll();
                            } else if (failure instanceof RedisCommandExecutionException && !refusalLogged) {
                                refusalLogged = true;
                                log.warn(
                                        "Redis refused to subscribe to {}, so waiters will poll. Allow it for prompt wake-ups.",
                                        channel);
                            }
                            answered(failure);
                            firstAttempt.complete(null);
                        },
                        ioThread);
        watched.values().forEach(names -> names.values().forEach(name -> subscribeToRedisson(connection, name)));
    }

    /** A message on the client's channel is a verb, a request id and a lock key. */
    private void received(String from, String message) {
        if (!from.equals(channel)) {
            watched.getOrDefault(from, Map.of()).values().forEach(listener::wake);
            return;
        }
        String[] parts = message.split(" ", 3);
        if (parts.length == 3 && parts[0].equals("wake")) {
            listener.wake(keys.nameOf(parts[2]));
        } else if (parts.length == 3 && parts[0].equals("revoked")) {
            listener.revoked(keys.nameOf(parts[2]), parts[1]);
        }
    }

    private void check() {
        var connection = link.connection();
        if (connection == null || awaitingAnswer) {
            link.dial(TimeUnit.MILLISECONDS.toNanos(CHECK_MILLIS));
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
