package dev.holdfast.redis.store.connection;

import io.lettuce.core.api.StatefulConnection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection, replaced when it breaks or falls silent. A silent one is kept until its successor is ready, and stays
 * if it answers first, so a server that is merely slow loses nothing. Only the I/O thread may use it.
 */
public final class ReconnectingConnection<C extends StatefulConnection<String, String>> {
    private static final long AFTER_FAILURE_NANOS = 20_000_000L;

    private final Executor ioThread;
    private final Dialler dialler;
    private final Supplier<CompletableFuture<C>> connector;
    private final Consumer<C> onConnected;
    private final Consumer<Throwable> onDialFailed;

    private @Nullable C connection;
    private boolean wanted;
    private boolean leaving;
    private int generation;
    private int dialling;
    private long dialledAt = System.nanoTime() - AFTER_FAILURE_NANOS;
    private boolean closed;

    public ReconnectingConnection(
            Connector owner,
            Supplier<CompletableFuture<C>> connector,
            Consumer<C> onConnected,
            Consumer<Throwable> onDialFailed) {
        this.ioThread = owner.ioThread();
        this.dialler = owner.dialler();
        this.connector = connector;
        this.onConnected = onConnected;
        this.onDialFailed = onDialFailed;
    }

    /** Returns the connection, if there is one that is open. */
    public @Nullable C connection() {
        return connection != null && connection.isOpen() ? connection : null;
    }

    /** Starts on a new connection. One that is under way may hang, so it is overtaken after {@code headStart}. */
    public void dial(long headStart) {
        wanted = true;
        long now = System.nanoTime();
        if (closed || now - dialledAt < (dialling > 0 ? headStart * dialling : AFTER_FAILURE_NANOS)) {
            return;
        }
        dialledAt = now;
        int startedIn = generation;
        var unused = CompletableFuture.completedFuture(connector)
                .thenCompose(Supplier::get)
                .whenCompleteAsync((fresh, failure) -> dialled(startedIn, fresh, failure), ioThread);
        dialling++;
    }

    /**
     * Opens a connection if there is none, and follows the host's name. Call it regularly. A connection to an address
     * that the name has left serves until its successor is ready, but not past the next call: new clients are elsewhere.
     */
    public void maintain(long headStart) {
        C open = connection();
        boolean outdated = open != null && dialler.isOutdated(open);
        if (outdated && leaving) {
            drop();
        }
        leaving = outdated;
        if (open == null || outdated) {
            dial(headStart);
        }
    }

    /** Notes that the connection works after all. */
    public void heard() {
        wanted = leaving;
    }

    public void adopt(C fresh) {
        // Others that are under way are not needed, and one that a throw has lost must not count for ever.
        generation++;
        dialling = 0;
        drop();
        wanted = false;
        leaving = false;
        connection = fresh;
        onConnected.accept(fresh);
    }

    public boolean uses(C candidate) {
        return connection == candidate;
    }

    public void drop() {
        C old = connection;
        connection = null;
        if (old != null) {
            Connector.hangUp(old);
        }
    }

    /** Drops the connection, and any that is still being opened. */
    void forget() {
        generation++;
        dialling = 0;
        dialledAt = System.nanoTime() - AFTER_FAILURE_NANOS;
        drop();
    }

    public void close() {
        closed = true;
        forget();
    }

    private void dialled(int startedIn, @Nullable C fresh, @Nullable Throwable failure) {
        boolean current = startedIn == generation;
        dialling -= current ? 1 : 0;
        if (fresh != null && current && wanted) {
            adopt(fresh);
        } else if (fresh != null) {
            Connector.hangUp(fresh);
        } else if (failure != null && current) {
            onDialFailed.accept(failure);
        }
    }
}
