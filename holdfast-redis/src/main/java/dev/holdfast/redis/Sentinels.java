package dev.holdfast.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.util.concurrent.EventExecutor;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The master that Sentinels name. All of them are watched, and the newest configuration wins, so one that is cut off
 * cannot lead a client back to a demoted master.
 */
final class Sentinels implements Topology, Node.Observer {
    private static final Logger log = LoggerFactory.getLogger(Sentinels.class);

    private static final long POLL_MILLIS = 1000;
    /** How long a starting client waits for the other Sentinels after the first, which may be out of date. */
    private static final long GRACE_MILLIS = 500;

    private static final long FRESH_NANOS = SECONDS.toNanos(5);

    private final Connector connector;
    private final Script script;
    private final EventExecutor ioThread;
    private final List<Sentinel> sentinels;
    private final Poller poller;

    private volatile @Nullable Node master;
    private volatile Runnable onFailover = () -> {};

    // The rest belongs to the I/O thread.
    private long epoch = -1;
    private long epochSeenAt;
    private boolean closed;

    private Sentinels(Connector connector, Script script) {
        this.connector = connector;
        this.script = script;
        this.ioThread = connector.ioThread();
        this.sentinels = connector.settings().seeds().stream()
                .map(address -> new Sentinel(address, connector, script, this::heard))
                .toList();
        this.poller = new Poller(ioThread, () -> sentinels.forEach(Sentinel::poll));
    }

    static Sentinels open(Connector connector, Keys keys) {
        Sentinels topology = new Sentinels(connector, new Script(connector.settings(), keys, false));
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
        List<CompletableFuture<Sentinel.View>> views =
                sentinels.stream().map(Sentinel::open).toList();
        Race.first(views);
        CompletableFuture<Void> enough = CompletableFuture.allOf(views.toArray(CompletableFuture<?>[]::new))
                .exceptionally(someFailed -> null);
        var unused = ioThread.schedule(() -> enough.complete(null), GRACE_MILLIS, MILLISECONDS);
        Race.join(enough.thenRunAsync(
                () -> {
                    follow(views.stream()
                            .filter(view -> view.isDone() && !view.isCompletedExceptionally())
                            .map(CompletableFuture::join)
                            .max(Comparator.comparingLong(Sentinel.View::epoch))
                            .orElseThrow());
                    sentinels.forEach(Sentinel::listen);
                    poller.every(POLL_MILLIS);
                },
                ioThread));
    }

    private void heard(Sentinel.View view) {
        if (closed) {
            return;
        }
        boolean same = view.master().equals(master().address());
        // Sentinels that were set up anew count from zero again. They are believed once nothing else is left.
        boolean orphaned = !master().isConnected() && System.nanoTime() - epochSeenAt > FRESH_NANOS;
        if (view.epoch() > epoch || (same ? view.epoch() == epoch : orphaned)) {
            follow(view);
        }
    }

    private void follow(Sentinel.View view) {
        epoch = view.epoch();
        epochSeenAt = System.nanoTime();
        Node former = master;
        if (former != null && former.address().equals(view.master())) {
            return;
        }
        master = Node.master(view.master(), connector, script, this).start(null);
        if (former != null) {
            log.info("The Redis master has moved from {} to {}", former.address(), view.master());
            former.retire(operation -> {
                var unused = submit(operation);
            });
            onFailover.run();
        }
    }
}
