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

/** Keeps a client's present session, and replaces one that has expired. */
final class SessionKeeper {
    private static final Logger log = LoggerFactory.getLogger(SessionKeeper.class);

    private static final int CLOSE_MILLIS = 1000;
    private static final int RETRY_MILLIS = 500;

    private final ZooKeeperSettings settings;
    private final Scheduler clock;
    private final String clientId;
    private final Store.Listener listener;

    private volatile @Nullable Session session;
    private boolean closed;

    SessionKeeper(ZooKeeperSettings settings, Scheduler clock, String clientId, Store.Listener listener) {
        this.settings = settings;
        this.clock = clock;
        this.clientId = clientId;
        this.listener = listener;
    }

    /** Connects from the timer's thread, because ZooKeeper names its threads after the one that starts them. */
    CompletableFuture<Session> start() {
        CompletableFuture<Session> started = new CompletableFuture<>();
        clock.at(clock.now(), () -> {
            try {
                open();
                started.complete(session());
            } catch (Exception | LinkageError e) {
                started.completeExceptionally(new ConfigurationException("ZooKeeper's client cannot start: " + e, e));
            }
        });
        return started;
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

    private synchronized void open() throws IOException {
        if (!closed) {
            session = new Session(settings, clock, clientId, listener, this::replace);
        }
    }

    private void replace() {
        try {
            open();
        } catch (IOException | RuntimeException e) {
            log.debug("The expired ZooKeeper session cannot be replaced yet", e);
            clock.at(clock.now() + MILLISECONDS.toNanos(RETRY_MILLIS), this::replace);
        }
    }
}
