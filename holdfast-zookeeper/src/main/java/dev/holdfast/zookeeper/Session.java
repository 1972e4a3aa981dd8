package dev.holdfast.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.Failures;
import dev.holdfast.zookeeper.client.SessionDeadline;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import dev.holdfast.zookeeper.nodes.LockRequests;
import dev.holdfast.zookeeper.nodes.RevocationMessages;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZooKeeper session, with its heartbeat. Its requests end with it: no later session takes them over. */
final class Session {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    private static final long SECOND = 1_000_000_000L;
    /** For this long without a connection, calls wait in ZooKeeper's client instead of failing at once. */
    private static final long GRACE = 2 * SECOND;

    private static final int BEATS_PER_TIMEOUT = 16;

    final ZooKeeper handle;
    final AsyncClient client;
    final LockRequests requests;
    final SessionDeadline deadline = new SessionDeadline();
    final ServerAddresses servers;
    /** Completes when the session first listens for revocations. */
    final CompletableFuture<Boolean> ready = new CompletableFuture<>();

    private final ZooKeeperSettings settings;
    private final Scheduler clock;
    private final Store.Listener listener;
    private final RevocationMessages revocations;
    private final AtomicBoolean dropping = new AtomicBoolean();

    private volatile long unreachableFrom;
    private volatile boolean beating;
    private boolean everConnected;
    private int silentBeats;

    Session(ZooKeeperSettings settings, Scheduler clock, String clientId, Store.Listener listener, Runnable onExpiry)
            throws IOException {
        this.settings = settings;
        this.clock = clock;
        this.listener = listener;
        unreachableFrom = clock.now() + GRACE;
        servers = new ServerAddresses(settings.hosts, clock);
        // The handle's threads start in its constructor.
        CompletableFuture<Session> built = new CompletableFuture<>();
        Watcher watcher = event -> {
            Session session = built.join();
            if (!session.isFalseAlarm(event.getState())) {
                session.changed(event.getState());
                if (event.getState() == KeeperState.Expired) {
                    onExpiry.run();
                }
            }
        };
        handle =
                new ZooKeeper(settings.hosts, settings.sessionMillis, watcher, false, servers, settings.clientConfig());
        settings.authenticate(handle);
        client = new AsyncClient(handle, settings, deadline, clock);
        requests = new LockRequests(client, listener);
        revocations = new RevocationMessages(client, clientId, listener);
        built.complete(this);
    }

    boolean isOutOfReach() {
        return clock.now() >= unreachableFrom;
    }

    /** With a JAAS file that is meant for something else, the client reports a failure and connects without SASL. */
    private boolean isFalseAlarm(KeeperState state) {
        return state == KeeperState.AuthFailed && handle.getState() != ZooKeeper.States.AUTH_FAILED;
    }

    private void changed(KeeperState state) {
        switch (state) {
            case SyncConnected -> connected();
            case Disconnected, Expired, AuthFailed -> {
                if (state == KeeperState.AuthFailed) {
                    ready.completeExceptionally(Failures.of(Code.AUTHFAILED, settings.layout));
                }
                if (unreachableFrom == Scheduler.NEVER) {
                    unreachableFrom = clock.now() + GRACE;
                    // So that waiters count the outage, and can tell it from a busy lock.
                    listener.wakeAll();
                }
            }
            default -> {}
        }
    }

    private void connected() {
        deadline.connected(servers.takeConnection(), MILLISECONDS.toNanos(handle.getSessionTimeout()));
        unreachableFrom = Scheduler.NEVER;
        if (ready.isDone()) {
            requests.suspectStrays();
        }
        if (!everConnected) {
            everConnected = true;
            clock.at(clock.now(), this::beat);
        }
        var unused = revocations.listen().whenComplete((listening, failure) -> {
            if (failure == null) {
                ready.complete(true);
            } else if (failure instanceof ConfigurationException) {
                ready.completeExceptionally(failure);
            }
        });
        listener.wakeAll();
    }

    private void beat() {
        if (!handle.getState().isAlive()) {
            return;
        }
        long timeout = MILLISECONDS.toNanos(handle.getSessionTimeout());
        long period = Math.max(Math.min(timeout / BEATS_PER_TIMEOUT, 2 * SECOND), SECOND / 100);
        clock.at(clock.now() + period, this::beat);
        boolean connected = unreachableFrom == Scheduler.NEVER;
        // Counted in beats, so that a pause of this process is not taken for the server's silence.
        silentBeats = client.heardAnything() || !connected ? 0 : silentBeats + 1;
        if (silentBeats > Math.max(2, SECOND / period)) {
            // The client itself would wait for two thirds of the time-out, which is longer than a lease can.
            silentBeats = 0;
            reconnect();
        } else if (connected && !beating) {
            sendBeat();
            requests.tidyIfDue();
        }
    }

    private void sendBeat() {
        beating = true;
        long sentAt = clock.now();
        var unused = client.sync(() -> deadline.leaderAnswered(sentAt, clock.now()))
                .whenComplete((inTime, failure) -> {
                    beating = false;
                    if (failure == null && !inTime) {
                        reconnect();
                    }
                });
    }

    /** On a thread of its own, because closing a TLS connection to a silent server blocks for seconds. */
    private void reconnect() {
        if (dropping.compareAndSet(false, true)) {
            Thread thread = new Thread(this::dropConnection, "holdfast-zookeeper-reconnect");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private void dropConnection() {
        log.debug("Dropping the connection to ZooKeeper, to keep the session alive on another");
        try {
            handle.updateServerList(settings.hosts);
        } catch (IOException e) {
            log.debug("The connection had ended already", e);
        } finally {
            dropping.set(false);
        }
        // The client notices only when it has something to send.
        var unused = client.sync();
    }
}
