package dev.holdfast.redis.store.topology;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.Poller;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.Sharding;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The master that Sentinels name. All of them are watched, and {@link SentinelViews} settles where they disagree. */
final class SentinelTopology implements Topology, RedisNode.Observer {
    private static final Logger log = LoggerFactory.getLogger(SentinelTopology.class);

    private static final long POLL_MILLIS = 1000;
    /** How long a starting client waits for the other Sentinels after the first, which may be out of date. */
    private static final long GRACE_MILLIS = 500;

    private final Connector connector;
    private final LockScript script;
    private final EventExecutor ioThread;
    private final List<SentinelWatcher> sentinels;
    private final Poller poller;

    private volatile @Nullable RedisNode master;
    private volatile Runnable onFailover = () -> {};

    // The rest belongs to the I/O thread.
    private final SentinelViews views;
    private boolean closed;

    private SentinelTopology(Connector connector, LockScript script) {
        this.connector = connector;
        this.script = script;
        this.ioThread = connector.ioThread();
        this.sentinels = connector.settings().seeds().stream()
                .map(address -> new SentinelWatcher(address, connector, script, view -> heard(address, view)))
                .toList();
        this.views = new SentinelViews(sentinels.size());
        this.poller = new Poller(ioThread, () -> sentinels.forEach(SentinelWatcher::poll));
    }

    static SentinelTopology open(Connector connector, KeyLayout keys) {
        SentinelTopology topology =
                new SentinelTopology(connector, new LockScript(connector.settings(), keys, Sharding.NONE));
        topology.start();
        return topology;
    }

    @Override
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        return master().submit(operation);
    }

    @Override
    public List<RedisNode> masters() {
        return List.of(master());
    }

    @Override
    public boolean isSharded() {
        return false;
    }

    @Override
    public ServerAddress nextPublisher() {
        return master().address();
    }

    @Override
    public void onFailover(Runnable task) {
        onFailover = task;
    }

    @Override
    public void troubled(RedisNode node) {
        poller.soon();
    }

    @Override
    public void reachedAnother(RedisNode node) {
        onFailover.run();
    }

    @Override
    public void close() {
        closed = true;
        poller.stop();
        sentinels.forEach(SentinelWatcher::close);
        master().close();
    }

    private RedisNode master() {
        return requireNonNull(master);
    }

    private void start() {
        List<CompletableFuture<SentinelWatcher.View>> answers =
                sentinels.stream().map(SentinelWatcher::open).toList();
        StartupWait.first(answers);
        CompletableFuture<Void> enough = CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .exceptionally(someFailed -> null);
        var unused = ioThread.schedule(() -> enough.complete(null), GRACE_MILLIS, MILLISECONDS);
        StartupWait.join(enough.thenRunAsync(
                () -> {
                    follow(firstMaster(answers));
                    sentinels.forEach(SentinelWatcher::listen);
                    poller.every(POLL_MILLIS);
                },
                ioThread));
    }

    private ServerAddress firstMaster(List<CompletableFuture<SentinelWatcher.View>> answers) {
        ServerAddress named = null;
        for (int i = 0; i < answers.size(); i++) {
            CompletableFuture<SentinelWatcher.View> answer = answers.get(i);
            if (answer.isDone() && !answer.isCompletedExceptionally()) {
                named = views.heard(connector.settings().seeds().get(i), answer.join(), System.nanoTime());
            }
        }
        return requireNonNull(named);
    }

    private void heard(ServerAddress sentinel, SentinelWatcher.View view) {
        if (!closed) {
            follow(views.heard(sentinel, view, System.nanoTime()));
        }
    }

    private void follow(ServerAddress named) {
        RedisNode former = master;
        if (former != null && former.address().equals(named)) {
            return;
        }
        master = RedisNode.master(named, connector, script, this).start(null);
        if (former != null) {
            log.info("The Redis master has moved from {} to {}", former.address(), named);
            former.retire(operation -> {
                var unused = submit(operation);
            });
            onFailover.run();
        }
    }
}
