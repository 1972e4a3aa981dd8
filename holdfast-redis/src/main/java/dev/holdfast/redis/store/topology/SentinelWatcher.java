package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.connection.Subscription;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Sentinel. Its announcements carry no epoch, so each is only a cue to ask. */
final class SentinelWatcher implements Subscription.Handler {
    private static final Logger log = LoggerFactory.getLogger(SentinelWatcher.class);

    /** The Sentinel that leads a failover announces the switch only at its end, but the promotion at once. */
    private static final List<String> CHANNELS = List.of("+switch-master", "+promoted-slave");

    /** Whom a Sentinel takes for the master. Each failover has a higher epoch. */
    record View(ServerAddress master, long epoch) {}

    private final String name;
    private final Duration timeout;
    private final RedisNode node;
    private final Subscription subscription;
    private final Consumer<View> onView;

    /** While a question is open, polls are skipped until then. */
    private long busyUntil = System.nanoTime();

    SentinelWatcher(ServerAddress address, Connector connector, LockScript script, Consumer<View> onView) {
        this.name = connector.settings().master();
        this.timeout = connector.settings().timeout();
        this.node = RedisNode.sentinel(address, connector, script);
        this.subscription = new Subscription(connector, () -> connector.subscribeToSentinel(address), CHANNELS, this);
        this.onView = onView;
    }

    /** Connects and asks. Connecting goes first, or a JVM's slow first handshake would count as silence. */
    CompletableFuture<View> open() {
        return node.connect()
                .exceptionallyCompose(failure ->
                        CompletableFuture.failedFuture(node.failures().ofConnect(failure)))
                .thenCompose(first -> {
                    node.start(first);
                    return ask();
                });
    }

    /**
     * During a failover the leader's {@code MASTER} has the new epoch beside the old address. So the address comes from
     * a second command, which cannot be older than the epoch.
     */
    private CompletableFuture<View> ask() {
        var details = node.command("SENTINEL", "MASTER", name);
        var address = node.command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name);
        return details.thenCombine(address, (fields, where) -> {
            int epoch = fields.indexOf("config-epoch") + 1;
            if (epoch == 0 || where.size() != 2) {
                throw node.failures().unavailable("named no master " + Text.quote(name), null);
            }
            return new View(
                    new ServerAddress(String.valueOf(where.get(0)), Integer.parseInt(String.valueOf(where.get(1)))),
                    Long.parseLong(String.valueOf(fields.get(epoch))));
        });
    }

    // The rest belongs to the I/O thread.

    void listen() {
        var unused = subscription.start();
    }

    void poll() {
        if (System.nanoTime() - busyUntil >= 0) {
            askAndTell();
        }
    }

    void close() {
        subscription.close();
        node.close();
    }

    @Override
    public void received(String channel, String message) {
        if (List.of(message.split(" ", -1)).contains(name)) {
            askAndTell();
        }
    }

    @Override
    public void subscribed() {
        poll();
    }

    @Override
    public void refused() {
        log.warn(
                "The Sentinel at {} refused to subscribe to {}, so a failover may be noticed a second late.",
                node.address(),
                CHANNELS);
    }

    private void askAndTell() {
        busyUntil = System.nanoTime() + timeout.toNanos();
        var unused = ask().whenComplete((view, failure) -> {
            busyUntil = System.nanoTime();
            if (failure == null) {
                onView.accept(view);
            } else {
                log.debug("The Sentinel at {} did not name the master", node.address(), failure);
            }
        });
    }
}
