package dev.holdfast.redis.store;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.IoTasks;
import dev.holdfast.redis.store.connection.Subscription;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.MessageParser;
import dev.holdfast.redis.store.protocol.ScriptOperations;
import dev.holdfast.redis.store.topology.Topology;
import dev.holdfast.spi.Store;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.netty.util.concurrent.EventExecutor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hears the messages for one client, on a channel that it subscribes to once, and Redisson's releases of the names that
 * it waits for.
 */
final class WakeUpSubscriber implements Subscription.Handler {
    private static final Logger log = LoggerFactory.getLogger(WakeUpSubscriber.class);

    private final EventExecutor ioThread;
    private final Topology topology;
    private final KeyLayout keys;
    private final String channel;
    private final Store.Listener listener;
    private final Subscription subscription;
    private final WakeUpCheck check;

    /** For each of Redisson's channels, the names that wait on it, by the id of their request. For the I/O thread. */
    private final Map<String, Map<String, String>> watched = new HashMap<>();

    private boolean redissonRefused;

    WakeUpSubscriber(Connector connector, Topology topology, KeyLayout keys, String clientId, Store.Listener listener) {
        this.ioThread = connector.ioThread();
        this.topology = topology;
        this.keys = keys;
        this.channel = keys.clientChannel(clientId);
        this.listener = listener;
        this.subscription = new Subscription(
                connector, () -> connector.subscribeTo(topology.nextPublisher()), List.of(channel), this);
        ScriptOperations operations =
                new ScriptOperations(keys, connector.settings().redisson());
        this.check = new WakeUpCheck(
                ioThread,
                () -> topology.masters().stream()
                        .flatMap(master -> StartupCheck.namesOn(master, topology, connector.settings()).stream())
                        .toList(),
                name -> topology.submit(operations.echo(name, clientId)),
                this::isSubscribed);
    }

    /** Connects, and completes when the first attempt to subscribe and to be woken has ended, well or not. */
    CompletableFuture<Void> start() {
        return subscription
                .start()
                .thenComposeAsync(
                        ended -> isSubscribed() ? check.firstAttempt() : CompletableFuture.completedFuture(null),
                        ioThread);
    }

    /** Tells whether wake-ups can be expected. Only the I/O thread may ask. */
    boolean isListening() {
        return isSubscribed() && check.hasPassed();
    }

    /** Tells whether the server has refused Redisson's channels. Only the I/O thread may ask. */
    boolean isRefusedRedisson() {
        return redissonRefused;
    }

    /** Starts or stops listening for Redisson's release of a name, on behalf of one request. */
    void watch(String name, String id, boolean wanted) {
        try {
            IoTasks.execute(ioThread, () -> {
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

    /** Subscribes anew, where the topology now says. */
    void move() {
        subscription.move();
    }

    void close() {
        subscription.close();
    }

    private boolean isSubscribed() {
        return subscription.connection() != null;
    }

    private void startWatching(String name, String id) {
        Map<String, String> names = watched.computeIfAbsent(KeyLayout.redissonChannel(name), unused -> new HashMap<>());
        var connection = subscription.connection();
        if (names.put(id, name) == null && connection != null && !redissonRefused) {
            subscribeToRedisson(connection, name, id);
        }
    }

    private void stopWatching(String name, String id) {
        String redisson = KeyLayout.redissonChannel(name);
        Map<String, String> names = watched.get(redisson);
        if (names != null && names.remove(id) != null && names.isEmpty()) {
            watched.remove(redisson);
            var connection = subscription.connection();
            if (connection != null) {
                var unused = connection.async().unsubscribe(redisson, keys.watchChannel(name));
            }
        }
    }

    private void subscribeToRedisson(StatefulRedisPubSubConnection<String, String> connection, String name, String id) {
        // The release may have come between the refusal and now.
        var unused = connection
                .async()
                .subscribe(KeyLayout.redissonChannel(name), keys.watchChannel(name))
                .whenCompleteAsync(
                        (done, failure) -> {
                            if (failure instanceof RedisCommandExecutionException && !redissonRefused) {
                                redissonRefused = true;
                                log.warn(
                                        "Redis refused to subscribe to Redisson's channels, so waiters for its locks will poll."
                                                + " Allow redisson_lock__channel:* for prompt wake-ups.");
                            }
                            listener.wake(name, id);
                        },
                        ioThread);
    }

    @Override
    public void subscribed() {
        check.start();
        listener.wakeAll();
        var connection = subscription.connection();
        if (connection != null) {
            watched.values().forEach(names -> names.forEach((id, name) -> subscribeToRedisson(connection, name, id)));
        }
    }

    @Override
    public boolean isPublishedTo(ServerAddress server) {
        return topology.isPublisher(server);
    }

    @Override
    public void refused() {
        log.warn("Redis refused to subscribe to {}, so waiters will poll. Allow it for prompt wake-ups.", channel);
    }

    @Override
    public void received(String from, String message) {
        if (from.equals(channel)) {
            MessageParser.deliver(message, keys, listener, check::heard);
        } else {
            watched.getOrDefault(from, Map.of()).forEach((id, name) -> listener.wake(name, id));
        }
    }
}
