package dev.holdfast.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.Failures;
import dev.holdfast.zookeeper.client.SessionDeadline;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import dev.holdfast.zookeeper.nodes.LockAdmin;
import dev.holdfast.zookeeper.nodes.LockRequests;
import dev.holdfast.zookeeper.nodes.QueueReader;
import dev.holdfast.zookeeper.nodes.RevocationMessages;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZooKeeper session. Its requests end with it: no later session takes them over. */
final class Session {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    /** For this long without a connection, calls wait in ZooKeeper's client instead of failing at once. */
    private static final long GRACE = MILLISECONDS.toNanos(2000);

    final ZooKeeper handle;
    final AsyncClient client;
    final LockRequests requests;
    final LockAdmin admin;
    final Heartbeat heartbeat;
    final SessionDeadline deadline = new SessionDeadline();
    final ServerAddresses servers;
    /** Completes when the session first listens for revocations. */
    final CompletableFuture<Boolean> ready = new CompletableFuture<>();

    private final ZooKeeperSettings settings;
    private final Scheduler clock;
    private final Store.Listener listener;
    private final RevocationMessages revocations;

    private volatile long unreachableFrom;
    private volatile boolean abandoned;

    Session(ZooKeeperSettings settings, Scheduler clock, String clientId, Store.Listener listener) throws IOException {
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
            }
        };
        handle =
                new ZooKeeper(settings.hosts, settings.sessionMillis, watcher, false, servers, settings.clientConfig());
        settings.authenticate(handle);
        client = new AsyncClient(handle, settings, deadline, clock);
        QueueReader queues = new QueueReader(client);
        requests = new LockRequests(client, queues, listener);
        admin = new LockAdmin(client, queues);
        heartbeat = new Heartbeat(this, settings, clock);
        revocations = new RevocationMessages(client, clientId, listener);
        built.complete(this);
    }

    boolean isOutOfReach() {
        return clock.now() >= unreachableFrom;
    }

    boolean isConnected() {
        return unreachableFrom == Scheduler.NEVER;
    }

    /** Gives up a session whose state can no longer be trusted. Its nodes stay for as long as holders count on them. */
    void abandon(String cause) {
        deadline.freeze();
        if (!abandoned) {
            abandoned = true;
            log.error(
                    "The ZooKeeper session is given up, because {}. Its leases will run out, and calls fail until a new session has begun.",
                    cause);
        }
    }

    /** Returns why calls fail at once, if they do. */
    @Nullable
    RuntimeException refusal() {
        if (handle.getState() == ZooKeeper.States.AUTH_FAILED) {
            return Failures.of(Code.AUTHFAILED, settings.layout);
        }
        if (abandoned) {
            return new NotSentException("the session with ZooKeeper was given up, and the next has not begun", null);
        }
        return isOutOfReach()
                ? new NotSentException("no ZooKeeper server of " + settings.hosts + " is serving", null)
                : null;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    /** Tells whether the session can be replaced without harm to a holder. */
    boolean isOver() {
        return handle.getState() == ZooKeeper.States.CLOSED || (abandoned && clock.now() >= deadline.keptUntil());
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
                if (isConnected()) {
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
        if (ready.isDone()) {
            requests.suspectStrays();
        }
        var unused = revocations.listen().whenComplete((listening, failure) -> {
            if (failure == null) {
                ready.complete(true);
            } else if (failure instanceof ConfigurationException) {
                ready.completeExceptionally(failure);
            }
        });
        // Last, so that the heartbeat notices if an Error has cut the steps above short.
        unreachableFrom = Scheduler.NEVER;
        listener.wakeAll();
    }
}
