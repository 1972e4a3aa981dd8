package dev.holdfast.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's present session. Curator replaces one that has expired. */
final class Link {
    private static final Logger log = LoggerFactory.getLogger(Link.class);

    private static final int CLOSE_MILLIS = 1000;
    private static final int RETRY_MILLIS = 500;

    private final CuratorZookeeperClient curator;
    private final Settings settings;
    private final Scheduler clock;
    private final String clientId;
    private final Store.Listener listener;
    private final AtomicBoolean retryDue = new AtomicBoolean();

    private volatile @Nullable Session session;
    private boolean closed;

    Link(Settings settings, Scheduler clock, String clientId, Store.Listener listener) {
        this.settings = settings;
        this.clock = clock;
        this.clientId = clientId;
        this.listener = listener;
        curator = new CuratorZookeeperClient(
                (hosts, timeout, watcher, readOnly) -> newSession(watcher),
                new FixedEnsembleProvider(settings.hosts),
                settings.sessionMillis,
                settings.sessionMillis,
                CLOSE_MILLIS,
                null,
                new RetryNTimes(0, 0),
                false);
    }

    /** Connects from the timer's thread, because ZooKeeper names its threads after the one that starts them. */
    CompletableFuture<Session> start() {
        CompletableFuture<Session> started = new CompletableFuture<>();
        clock.at(clock.now(), () -> {
            try {
                curator.start();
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
        }
        boolean interrupted = Thread.interrupted();
        curator.close();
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

    private synchronized ZooKeeper newSession(Watcher watcher) throws IOException {
        if (closed) {
            throw new IOException("The client is closed");
        }
        try {
            Session next = new Session(settings, clock, clientId, listener, watcher);
            session = next;
            return next.handle;
        } catch (IOException | RuntimeException e) {
            if (session != null) {
                retryLater();
            }
            throw e;
        }
    }

    /** Curator tries to replace a session once, and after that only when it is asked for the handle. */
    private void retryLater() {
        if (retryDue.compareAndSet(false, true)) {
            clock.at(clock.now() + MILLISECONDS.toNanos(RETRY_MILLIS), this::retry);
        }
    }

    private void retry() {
        retryDue.set(false);
        try {
            curator.getZooKeeper();
        } catch (Exception e) {
            log.debug("The expired ZooKeeper session cannot be replaced yet", e);
            retryLater();
        }
    }
}
