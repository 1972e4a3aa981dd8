package dev.holdfast.redis.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The master that Sentinels name. All of them are watched, and {@link SentinelViews} settles where they disagree. */
final class Sentinels implements Topology, Node.Observer {
    private static final Logger log = LoggerFactory.getLogger(Sentinels.class);

    private static final long POLL_MILLIS = 1000;
    /** How long a starting client waits for the other Sentinels after the first, which may be out of date. */
    private static final long GRACE_MILLIS = 500;

    private final Connector connector;
    private final Script script;
    private final EventExecutor ioThread;
    private final List<Sentinel> sentinels;
    private final Poller poller;

    private volatile @Nullable Node master;
    private volatile Runnable onFailover = () -> {};

    // The rest belongs to the I/O thread.
    private final SentinelViews views;
    private boolean closed;

    private Sentinels(Connector connector, Script script) {
        this.connector = connector;
        this.script = script;
        this.ioThread = connector.ioThread();
        this.sentinels = connector.settings().seeds().stream()
                .map(address -> new Sentinel(address, connector, script, view -> heard(address, view)))
                .toList();
        this.views = new SentinelViews(sentinels.size());
        this.poller = new Poller(ioThread, () -> sentinels.forEach(Sentinel::poll));
    }

    static Sentinels open(Connector connector, Keys keys) {
        Sentinels topology = new Sentinels(connector, new Script(connector.settings(), keys, Sharding.NONE));
        topology.start();
        return topology;
    }

    @Override
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        return master().submit(operation);
    }

    @Override
    public List<Node> masters() {
        return List.of(master());
    }

    @Override
    public boolean isSharded() {
        return false;
    }

    @Override
    public Address nextPublisher() {
        return master().address();
    }

    @Override
    public void onFailover(Runnable task) {
        onFailover = task;
    }

    @Override
    public void troubled(Node node) {
        poller.soon();
    }

    @Override
    public void reachedAnother(Node node) {
        onFailover.run();
    }

    @Override
    public void close() {
        closed = true;
        poller.stop();
        sentinels.forEach(Sentinel::close);
        master().close();
    }

    private Node master() {
        return requireNonNull(master);
    }

    private void start() {
        List<CompletableFuture<Sentinel.View>> answers =
                sentinels.stream().map(Sentinel::open).toList();
        Startup.first(answers);
        CompletableFuture<Void> enough = CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .exceptionally(someFailed -> null);
        var unused = ioThread.schedule(() -> enough.complete(null), GRACE_MILLIS, MILLISECONDS);
        Startup.join(enough.thenRunAsync(
                () -> {
                    follow(firstMaster(answers));
                    sentinels.forEach(Sentinel::listen);
                    poller.every(POLL_MILLIS);
                },
                ioThread));
    }

    private Address firstMaster(List<CompletableFuture<Sentinel.View>> answers) {
        Address named = null;
        for (int i = 0; i < answers.size(); i++) {
            CompletableFuture<Sentinel.View> answer = answers.get(i);
            if (answer.isDone() && !answer.isCompletedExceptionally()) {
                named = views.heard(connector.settings().seeds().get(i), answer.join(), System.nanoTime());
            }
        }
        return requireNonNull(named);
    }

    private void heard(Address sentinel, Sentinel.View view) {
        if (!closed) {
            follow(views.heard(sentinel, view, System.nanoTime()));
        }
    }

    private void follow(Address named) {
        Node former = master;
        if (former != null && former.address().equals(named)) {
            return;
        }
        master = Node.master(named, connector, script, this).start(null);
        if (former != null) {
            log.info("The Redis master has moved from {} to {}", former.address(), named);
            former.retire(operation -> {
                var unused = submit(operation);
            });
            onFailover.run();
        }
    }
}
