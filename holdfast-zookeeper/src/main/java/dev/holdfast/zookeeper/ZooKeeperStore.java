package dev.holdfast.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import dev.holdfast.util.TimerThread;
import dev.holdfast.zookeeper.Operation.Kind;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import dev.holdfast.zookeeper.nodes.JobMarks;
import dev.holdfast.zookeeper.nodes.NameSearch;
import dev.holdfast.zookeeper.nodes.ParentNodes;
import dev.holdfast.zookeeper.nodes.RootSearch;
import dev.holdfast.zookeeper.nodes.WaitNotices;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Locks in ZooKeeper. It sends each operation to the present session, and bounds the wait for its answer. */
final class ZooKeeperStore implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, DiagnosableStore {
    final Expiry expiry;

    private final ZooKeeperSettings settings;
    private final String clientId;
    private final TimerThread timer;
    private final SessionKeeper sessions;
    private final Dispatcher dispatcher;

    private ZooKeeperStore(ZooKeeperSettings settings, TimerThread timer, String clientId, Listener listener) {
        this.settings = settings;
        this.timer = timer;
        this.clientId = clientId;
        sessions = new SessionKeeper(settings, timer, clientId, listener);
        dispatcher = new Dispatcher(sessions);
        expiry = new Expiry(timer, this::send);
    }

    static ZooKeeperStore open(ZooKeeperSettings settings, TimerThread timer, String clientId, Listener listener) {
        ZooKeeperStore store = new ZooKeeperStore(settings, timer, clientId, listener);
        store.timer.start();
        store.dispatcher.start();
        try {
            store.sessions
                    .first
                    .thenCompose(session -> store.bounded(session.ready.thenCompose(ready -> store.prepare(session))))
                    .join();
        } catch (CompletionException e) {
            store.close();
            Throwable cause = Futures.unwrap(e);
            String message = "Cannot connect to ZooKeeper at " + settings.hosts + ": " + cause.getMessage();
            throw cause instanceof ConfigurationException
                    ? new ConfigurationException(message, cause)
                    : new StoreUnavailableException(
                            message + ". Check the addresses, that a majority of the servers is up, and "
                                    + (settings.tls.enabled
                                            ? "the certificates of both sides."
                                            : "whether they need TLS."),
                            cause);
        }
        store.expiry.start();
        return store;
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        long calledAt = timer.now();
        return send(session -> session.requests.acquire(request))
                .thenApply(answer -> answer instanceof Answer.Granted granted
                        ? new Answer.Granted(
                                granted.token(),
                                granted.spareTokens(),
                                granted.othersWait(),
                                validity(request.id(), calledAt))
                        : answer);
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        long calledAt = timer.now();
        return send(Kind.RENEWAL, session -> session.requests.renew(renewal))
                .thenApply(held -> held ? validity(renewal.id(), calledAt) : Validity.GONE);
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        return send(Kind.RELEASE, session -> session.requests.release(name, id));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return send(session -> session.admin.revoke(name, id, reason));
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return send(session -> session.admin.recall(name, id, token, reason));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return send(session -> session.admin.inspect(name, holders, places));
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return send(session ->
                new NameSearch(session.client, session.client.layout.locks(), Optional::of).step(cursor, count));
    }

    @Override
    public CompletableFuture<Optional<Mark>> mark(String name) {
        return send(session -> new JobMarks(session.client).read(name));
    }

    @Override
    public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        return send(session -> session.requests
                .heldNode(id)
                .map(holder -> new JobMarks(session.client).set(name, holder, mark, onlyRaise))
                .orElse(completedFuture(false)));
    }

    @Override
    public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
        return send(session ->
                new NameSearch(session.client, session.client.layout.marks(), JobMarks::nameIn).step(cursor, count));
    }

    @Override
    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        expiry.lapseAfter(Duration.ofMillis(last.leaseMillis()), last.name(), last.id());
        return send(session -> session.requests.releaseAfter(last));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return send(session -> new WaitNotices(session.client).post(clientId, notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return send(session -> new WaitNotices(session.client).read());
    }

    @Override
    public CompletableFuture<List<Finding>> examine() {
        return send(session -> new EnsembleChecks(settings, session).examine());
    }

    @Override
    public CompletableFuture<List<String>> neighbours() {
        return send(session -> new RootSearch(session.client).find());
    }

    @Override
    public void close() {
        dispatcher.close();
        sessions.close();
        timer.close();
    }

    /** A grant lasts only as long as the session is sure to. */
    private Validity validity(String id, long calledAt) {
        Session session = sessions.session();
        long keptUntil = session.requests.heldNode(id).isPresent() ? session.deadline.keptUntil() : 0;
        return new Validity(true, keptUntil - calledAt);
    }

    /** Nothing else repeats this, and a connection may be lost just after it was made. */
    private CompletableFuture<Boolean> prepare(Session session) {
        return ParentNodes.prepare(session.client)
                .exceptionallyCompose(failure -> Futures.unwrap(failure) instanceof StoreUnavailableException
                                && session.handle.getState().isAlive()
                                && !session.isOutOfReach()
                        ? prepare(session)
                        : failedFuture(failure));
    }

    <T> CompletableFuture<T> send(Function<Session, CompletableFuture<T>> action) {
        return send(Kind.OTHER, action);
    }

    private <T> CompletableFuture<T> send(Kind kind, Function<Session, CompletableFuture<T>> action) {
        return bounded(dispatcher.submit(kind, action));
    }

    private <T> CompletableFuture<T> bounded(CompletableFuture<T> result) {
        Scheduler.Timer limit = timer.at(
                timer.now() + settings.timeout.toNanos(),
                () -> result.completeExceptionally(
                        new StoreUnavailableException("ZooKeeper did not answer within " + Text.of(settings.timeout))));
        var unused = result.whenComplete((value, failure) -> limit.cancel());
        return result;
    }
}
