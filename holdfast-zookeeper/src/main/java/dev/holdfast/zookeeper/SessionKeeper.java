package dev.holdfast.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Scheduler;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a client's present session, and replaces one that has expired or was given up. */
final class SessionKeeper {
    private static final Logger log = LoggerFactory.getLogger(SessionKeeper.class);

    private static final int CLOSE_MILLIS = 1000;
    private static final long RETRY = MILLISECONDS.toNanos(250);

    /** Completes once the first session has begun to connect. */
    final CompletableFuture<Session> first = new CompletableFuture<>();

    private final ZooKeeperSettings settings;
    private final Scheduler clock;
    private final String clientId;
    private final Store.Listener listener;

    private volatile @Nullable Session session;
    private boolean closed;
    private long retryAt;

    SessionKeeper(ZooKeeperSettings settings, Scheduler clock, String clientId, Store.Listener listener) {
        this.settings = settings;
        this.clock = clock;
        this.clientId = clientId;
        this.listener = listener;
    }

    /**
     * Opens, replaces or beats for the session, as is due, and returns the nanoseconds until more may be. Only the
     * {@link Dispatcher}'s thread calls this. ZooKeeper names its own threads after that one.
     */
    long maintain() {
        Session present = session;
        if (present == null || present.isOver()) {
            replace(present);
            return RETRY;
        }
        return present.handle.getState().isAlive() && !present.isAbandoned() ? present.heartbeat.beatIfDue() : RETRY;
    }

    Session session() {
        return requireNonNull(session);
    }

    /** Ends the session, and with it every node that it still has. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        Session last = session;
        if (last != null) {
            hurry(last);
            close(last);
        }
    }

    private static void close(Session last) {
        boolean interrupted = Thread.interrupted();
        try {
            last.handle.close(CLOSE_MILLIS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Goes on until the timer stops, and starts only when the server has had its chance to answer. */
    private void hurry(Session last) {
        if (!last.handle.getState().isAlive()) {
            last.servers.hurry();
        }
        clock.at(clock.now() + MILLISECONDS.toNanos(2), () -> hurry(last));
    }

    private void replace(@Nullable Session old) {
        if (clock.now() < retryAt) {
            return;
        }
        retryAt = clock.now() + RETRY;
        if (old != null) {
            close(old);
        }
        try {
            open();
            if (old != null) {
                listener.renewAll();
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            log.debug("A ZooKeeper session cannot be begun", e);
            first.completeExceptionally(new ConfigurationException("ZooKeeper's client cannot start: " + e, e));
        }
    }

    private synchronized void open() throws IOException {
        if (!closed) {
            session = new Session(settings, clock, clientId, listener);
            first.complete(session);
        }
    }
}
