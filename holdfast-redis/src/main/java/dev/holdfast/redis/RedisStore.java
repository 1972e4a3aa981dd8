package dev.holdfast.redis;

import dev.holdfast.ConfigurationException;
import dev.holdfast.redis.Operation.Kind;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.TimerThread;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The store on Redis. */
final class RedisStore implements Store {
    /** How often a waiter asks while no wake-up can reach it. */
    private static final long POLL_MILLIS = 100;

    private final boolean redisson;
    private final String clientId;
    private final Operations operations;
    private final Connector connector;
    private final Topology topology;
    private final Subscriber subscriber;
    private final @Nullable Replicated replicated;
    private final TimerThread timers = new TimerThread();

    private RedisStore(Connector connector, Keys keys, Topology topology, String clientId, Listener listener) {
        this.redisson = connector.settings().redisson();
        this.clientId = clientId;
        this.operations = new Operations(keys, redisson, connector.settings().replicas() > 0);
        this.connector = connector;
        this.topology = topology;
        this.subscriber = new Subscriber(connector, topology, keys, clientId, listener);
        this.replicated = connector.settings().replicas() > 0 ? new Replicated() : null;
    }

    /** Connects, and blocks until a master has run the script. */
    static RedisStore open(RedisSettings settings, Access access, String clientId, Listener listener) {
        Keys keys = new Keys(settings.prefix());
        Connector connector = new Connector(settings, access);
        RedisStore store;
        try {
            store = new RedisStore(connector, keys, Topology.open(connector, keys), clientId, listener);
        } catch (RuntimeException e) {
            connector.close();
            throw e;
        }
        try {
            store.start(settings);
            return store;
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public Scheduler scheduler() {
        return timers;
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        CompletableFuture<Answer> attempt = submit(Kind.ACQUIRE, operations.acquire(request, reply -> {
            watchRedisson(request.name(), request.id(), request.queue() && Operations.waitsForRedisson(reply));
            return Operations.answer(request, reply, subscriber.isListening() ? Long.MAX_VALUE : POLL_MILLIS);
        }));
        return replicated == null ? attempt : replicated.grant(attempt, () -> release(request.name(), request.id()));
    }

    @Override
    public CompletableFuture<Boolean> renew(Renewal renewal) {
        CompletableFuture<Boolean> attempt = submit(Kind.RENEW, operations.renew(renewal));
        return replicated == null ? attempt : replicated.renewal(attempt);
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        watchRedisson(name, id, false);
        return submit(Kind.RELEASE, operations.release(name, id));
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return CompletableFuture.failedFuture(new ConfigurationException("Redis cannot be listed yet"));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return submit(Kind.RELEASE, operations.revoke(name, id, reason));
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return submit(Kind.READ, operations.recall(name, id, token, reason));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return submit(Kind.READ, operations.inspect(name, holders, places));
    }

    @Override
    public CompletableFuture<OptionalLong> mark(String name) {
        return submit(Kind.READ, operations.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> raiseMark(String name, String id, long value, long keepMillis) {
        return submit(Kind.READ, operations.raiseMark(name, id, value, keepMillis));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return submit(Kind.READ, operations.post(clientId, notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return submit(Kind.READ, operations.notices());
    }

    @Override
    public void close() {
        timers.close();
        connector
                .ioThread()
                .submit(() -> {
                    subscriber.close();
                    topology.close();
                })
                .awaitUninterruptibly(1, TimeUnit.SECONDS);
        connector.close();
    }

    private <T> CompletableFuture<T> submit(Kind kind, Operation<T> operation) {
        return topology.submit(operation.as(kind));
    }

    private void start(RedisSettings settings) {
        timers.start();
        CompletableFuture<Void> subscribed = subscriber.start();
        new Preflight(settings, topology, this::holder).run();
        // Without wake-ups the client polls, so a subscription that hangs is no reason to fail.
        Scheduler.Timer limit = timers.at(timers.now() + settings.timeout().toNanos(), () -> subscribed.complete(null));
        subscribed.join();
        limit.cancel();
    }

    private void watchRedisson(String name, String id, boolean wanted) {
        if (redisson) {
            subscriber.watch(name, id, wanted);
        }
    }
}
