package dev.holdfast.redis.store;

import dev.holdfast.redis.store.Operation.Kind;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.Finding;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Validity;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The store on Redis. */
final class RedisStore implements RevocableStore, MarkStore, NoticeStore, DiagnosableStore {
    /** How often a waiter asks while no wake-up can reach it. */
    private static final long POLL_MILLIS = 100;

    private final boolean redisson;
    /** In a cluster its releases go out on channels that move with their slots, so waiters poll instead. */
    private final boolean hearsRedisson;

    private final String clientId;
    private final Operations operations;
    private final Connector connector;
    private final Topology topology;
    private final Subscriber subscriber;
    private final boolean replicated;
    private final PendingReleases releases = new PendingReleases();
    private final @Nullable KeyByKey keyByKey;
    private final NameScan scan;

    private RedisStore(Connector connector, Keys keys, Topology topology, String clientId, Listener listener) {
        this.redisson = connector.settings().redisson();
        this.clientId = clientId;
        this.operations = new Operations(keys, redisson);
        this.connector = connector;
        this.topology = topology;
        this.subscriber = new Subscriber(connector, topology, keys, clientId, listener);
        this.replicated = connector.settings().replicas() > 0;
        boolean cluster = connector.settings().layout() == RedisSettings.Layout.CLUSTER;
        this.keyByKey = cluster ? new KeyByKey(topology, operations, keys, redisson) : null;
        this.hearsRedisson = redisson && !cluster;
        this.scan = new NameScan(topology, keys);
        topology.onFailover(() -> {
            // A grant may not have reached the new master, and its holder must not wait a whole period to hear so.
            listener.renewAll();
            // In a cluster every node hears every message.
            if (!cluster) {
                subscriber.move();
            }
        });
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
    public CompletableFuture<Answer> acquire(Request request) {
        Operation<Answer> operation = operations.acquire(request, reply -> {
            boolean behindRedisson = Operations.waitsForRedisson(reply);
            watchRedisson(request.name(), request.id(), request.queue() && behindRedisson);
            boolean willBeWoken = subscriber.isListening() && (hearsRedisson || !behindRedisson);
            return Operations.answer(request, reply, willBeWoken ? Long.MAX_VALUE : POLL_MILLIS);
        });
        return replicated
                ? releases.after(request.name(), () -> submit(Kind.ACQUIRE, operation))
                : submit(Kind.ACQUIRE, operation);
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        Operation<Boolean> operation = operations.renew(renewal);
        if (keyByKey != null && redisson) {
            operation.keyByKey = () -> keyByKey.renew(renewal);
        }
        return confirmed(operation).thenApply(Validity::of);
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        watchRedisson(name, id, false);
        CompletableFuture<Boolean> release = remove(operations.release(name, id), name, id, null);
        if (replicated) {
            releases.add(name, release);
        }
        return release;
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return scan.step(cursor, count);
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return remove(operations.revoke(name, id, reason), name, id, reason);
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return submit(Kind.OTHER, operations.recall(name, id, token, reason));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        Operation<Occupancy> operation = operations.inspect(name, holders, places);
        if (keyByKey != null) {
            operation.keyByKey = () -> keyByKey.inspect(name, holders);
        }
        return submit(Kind.OTHER, operation);
    }

    @Override
    public CompletableFuture<OptionalLong> mark(String name) {
        return submit(Kind.OTHER, operations.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> raiseMark(String name, String id, long value, long keepMillis) {
        return confirmed(operations.raiseMark(name, id, value, keepMillis));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return submit(Kind.OTHER, operations.post(clientId, notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return submit(Kind.OTHER, operations.notices());
    }

    @Override
    public CompletableFuture<List<Finding>> examine() {
        return Doctor.examine(topology.masters(), connector.settings(), subscriber.isListening());
    }

    @Override
    public void close() {

        connector
                .ioThread()
                .submit(() -> {
                    subscriber.close();
                    topology.close();
                })
                .awaitUninterruptibly(1, TimeUnit.SECONDS);
        connector.close();
    }

    /** Sends a write that a failover must not lose, if replicas are to confirm. */
    private CompletableFuture<Boolean> confirmed(Operation<Boolean> operation) {
        return submit(Kind.RENEW, operation);
    }

    private CompletableFuture<Boolean> remove(
            Operation<Boolean> operation, String name, String id, @Nullable String reason) {
        if (keyByKey != null) {
            operation.keyByKey = () -> keyByKey.release(name, id, reason);
        }
        return submit(Kind.RELEASE, operation);
    }

    private <T> CompletableFuture<T> submit(Kind kind, Operation<T> operation) {
        return topology.submit(operation.as(kind));
    }

    private void start(RedisSettings settings) {

        CompletableFuture<Void> subscribed = subscriber.start();
        new Preflight(settings, topology, this::holder).run();
        // Without wake-ups the client polls, so a subscription that hangs is no reason to fail.
        var limit = connector
                .ioThread()
                .schedule(() -> subscribed.complete(null), settings.timeout().toNanos(), TimeUnit.NANOSECONDS);
        subscribed.join();
        limit.cancel(false);
    }

    private void watchRedisson(String name, String id, boolean wanted) {
        if (hearsRedisson) {
            subscriber.watch(name, id, wanted);
        }
    }
}
