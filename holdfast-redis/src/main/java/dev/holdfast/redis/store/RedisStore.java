package dev.holdfast.redis.store;

import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.protocol.HistoryOperations;
import dev.holdfast.redis.store.protocol.HolderPage;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.Operation.Kind;
import dev.holdfast.redis.store.protocol.ScriptOperations;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.PendingReleases;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The store on Redis. */
final class RedisStore
        implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, HistoryStore, DiagnosableStore {
    /** How often a waiter asks while no wake-up can reach it. */
    private static final long POLL_MILLIS = 100;

    private final boolean redisson;
    /** In a cluster its releases go out on channels that move with their slots, so waiters poll instead. */
    private final boolean hearsRedisson;

    private final String clientId;
    private final ScriptOperations operations;
    private final HistoryOperations history;
    private final RedisSettings settings;
    private final KeyLayout keys;
    private final StoreConnections connections;
    private final boolean replicated;
    /** Where replicas must confirm, an acquisition has another connection than the release before it. */
    private final PendingReleases releases = new PendingReleases();

    private final QueuedRequests queued;
    private final boolean cluster;

    private RedisStore(RedisSettings settings, AccessSettings access, String clientId, Listener listener) {
        this.settings = settings;
        this.redisson = settings.redisson();
        this.clientId = clientId;
        this.keys = new KeyLayout(settings.prefix());
        this.operations = new ScriptOperations(keys, redisson);
        this.history = new HistoryOperations(keys);
        this.replicated = settings.replicas() > 0;
        this.cluster = settings.layout() == RedisSettings.Layout.CLUSTER;
        this.hearsRedisson = redisson && !cluster;
        this.queued = new QueuedRequests(listener);
        this.connections = new StoreConnections(settings, access, keys, clientId, queued);
    }

    /** Connects, and blocks until a master has run the script. */
    static RedisStore open(RedisSettings settings, AccessSettings access, String clientId, Listener listener) {
        RedisStore store = new RedisStore(settings, access, clientId, listener);
        try {
            store.start();
            return store;
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        QueuedRequests.Sending how = queued.sending(request);
        Operation<Answer> operation = operations.acquire(request, how.heartbeat(), settings.direct(), reply -> {
            boolean behindRedisson = ScriptOperations.waitsForRedisson(reply);
            watchRedisson(request.name(), request.id(), request.queue() && behindRedisson);
            WakeUpSubscriber subscriber = connections.subscriber();
            boolean willBeWoken =
                    subscriber.isListening() && (!behindRedisson || (hearsRedisson && !subscriber.isRefusedRedisson()));
            return queued.answered(
                    request, ScriptOperations.answer(request, reply, willBeWoken ? Long.MAX_VALUE : POLL_MILLIS));
        });
        operation.urgent = how.urgent();
        return replicated
                ? releases.after(request.name(), () -> submit(Kind.ACQUIRE, operation))
                : submit(Kind.ACQUIRE, operation);
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        Operation<Boolean> operation = operations.renew(renewal);
        if (cluster && redisson) {
            operation.keyByKey = () -> keyByKey().renew(renewal);
        }
        return confirmed(operation).thenApply(Validity::of);
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        watchRedisson(name, id, false);
        CompletableFuture<Boolean> release = remove(operations.release(name, id, settings.direct()), name, id, null);
        queued.left(name, id);
        if (replicated) {
            releases.add(name, release);
        }
        return release;
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return new NameScan(connections.topology(), keys.lock("")).step(cursor, count);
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
        if (holders > HolderPage.SIZE) {
            return inspect(name, HolderPage.SIZE, places)
                    .thenCompose(new HolderScan(connections.topology(), operations, name, holders)::complete);
        }
        Operation<Occupancy> operation = operations.inspect(name, holders, places);
        if (cluster) {
            operation.keyByKey = () -> keyByKey().inspect(name, holders);
        }
        return submit(Kind.OTHER, operation);
    }

    @Override
    public CompletableFuture<Optional<Mark>> mark(String name) {
        return submit(Kind.OTHER, operations.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        return confirmed(operations.setMark(name, id, mark, onlyRaise));
    }

    @Override
    public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
        return new NameScan(connections.topology(), keys.mark("")).step(cursor, count);
    }

    @Override
    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        return confirmed(operations.releaseAfter(last));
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
        return ServerChecks.examine(
                connections.topology().masters(),
                settings,
                connections.subscriber().isListening());
    }

    @Override
    public CompletableFuture<Long> openHistory() {
        return submit(Kind.HISTORY, history.open());
    }

    @Override
    public CompletableFuture<Page> appendHistory(String text, long keepMillis, long maxBytes) {
        return submit(Kind.HISTORY, history.append(text, keepMillis, maxBytes));
    }

    @Override
    public CompletableFuture<Page> readHistory(String cursor) {
        return submit(Kind.HISTORY, history.read(cursor));
    }

    @Override
    public CompletableFuture<List<String>> neighbours() {
        return PrefixSearch.besides(settings.prefix(), connections.topology().masters())
                .thenApply(prefixes ->
                        prefixes.stream().map(prefix -> "?prefix=" + prefix).toList());
    }

    @Override
    public void close() {
        connections.close();
    }

    /** Sends a write that a failover must not lose, if replicas are to confirm. */
    private CompletableFuture<Boolean> confirmed(Operation<Boolean> operation) {
        return submit(Kind.RENEW, operation);
    }

    private CompletableFuture<Boolean> remove(
            Operation<Boolean> operation, String name, String id, @Nullable String reason) {
        if (cluster) {
            operation.keyByKey = () -> keyByKey().release(name, id, reason);
        }
        return submit(Kind.RELEASE, operation);
    }

    private <T> CompletableFuture<T> submit(Kind kind, Operation<T> operation) {
        return connections.topology().submit(operation.as(kind));
    }

    private void start() {
        CompletableFuture<Void> subscribed = connections.subscriber().start();
        new StartupCheck(settings, connections.topology(), operations, this::holder).run();
        // Without wake-ups the client polls, so a subscription that hangs is no reason to fail.
        var limit = connections
                .ioThread()
                .schedule(() -> subscribed.complete(null), settings.timeout().toNanos(), TimeUnit.NANOSECONDS);
        subscribed.join();
        limit.cancel(false);
    }

    private SingleKeyFallback keyByKey() {
        return new SingleKeyFallback(connections.topology(), operations, keys, redisson);
    }

    private void watchRedisson(String name, String id, boolean wanted) {
        if (hearsRedisson) {
            connections.subscriber().watch(name, id, wanted);
        }
    }
}
