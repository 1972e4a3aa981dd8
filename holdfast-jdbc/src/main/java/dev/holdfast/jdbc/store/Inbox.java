package dev.holdfast.jdbc.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Store;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives one client's messages. On PostgreSQL it listens, and relies on that once it has heard a notification of its
 * own. Otherwise one query serves all the client's waiters: often while any waits, and seldom while locks are only held.
 */
final class Inbox implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Inbox.class);

    private static final long WAITING_POLL = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long HOLDING_POLL = TimeUnit.MILLISECONDS.toNanos(250);
    /** Longer than the time between a waiter's requests. */
    private static final long WAITING_FOR = TimeUnit.SECONDS.toNanos(1);

    private static final long TEST_EVERY = TimeUnit.SECONDS.toNanos(5);
    private static final int LISTEN_MILLIS = 100;
    private static final String ECHO = "echo";

    private final Connections connections;
    private final Messages messages;
    private final String clientId;
    private final Store.Listener listener;
    private final Worker poller = new Worker("poller", this::poll);
    private final @Nullable Worker hearer;
    private final CompletableFuture<Boolean> echoed = new CompletableFuture<>();
    private volatile long waitingUntil = System.nanoTime();
    private volatile long holdingUntil = waitingUntil;
    private Set<Long> seen = Set.of();

    Inbox(Database database, Connections connections, Messages messages, String clientId, Store.Listener listener) {
        this.connections = connections;
        this.messages = messages;
        this.clientId = clientId;
        this.listener = listener;
        hearer = database == Database.POSTGRESQL ? new Worker("listener", this::listen) : null;
    }

    /** Returns once it knows how the client can be reached, or has given that a moment. */
    void start() {
        poller.start();
        if (hearer != null) {
            hearer.start();
            try {
                var unused = echoed.get(500, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException | TimeoutException silent) {
                log.info("PostgreSQL's notifications do not arrive, as behind PgBouncer, so waiters will poll.");
            }
        }
    }

    /** Notes that a request has a place in a queue. */
    void waiting() {
        long now = System.nanoTime();
        boolean idle = waitingUntil - now < 0;
        waitingUntil = now + WAITING_FOR;
        if (idle) {
            poller.wake();
        }
    }

    /** Notes that a grant may last this long, and be revoked meanwhile. */
    void holding(long leaseMillis) {
        long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(leaseMillis);
        if (until - holdingUntil > 0) {
            holdingUntil = until;
        }
    }

    @Override
    public void close() {
        poller.close();
        if (hearer != null) {
            hearer.close();
        }
    }

    /** It also polls while it listens, for a message that is too long for a notification or was sent before. */
    private long poll() throws SQLException {
        long now = System.nanoTime();
        boolean waiting = waitingUntil - now > 0;
        if (waiting || holdingUntil - now > 0) {
            Map<Long, String> stored = connections.use(connection -> messages.poll(connection.jdbc()));
            stored.forEach((id, body) -> {
                if (!seen.contains(id)) {
                    body.lines().forEach(text -> Message.deliver(text, listener));
                }
            });
            seen = stored.keySet();
        }
        return waiting && messages.route() == Message.Route.POLL ? WAITING_POLL : HOLDING_POLL;
    }

    private long listen() throws SQLException {
        try {
            connections.use(this::listenOn);
            return Long.MAX_VALUE;
        } finally {
            messages.route(Message.Route.POLL);
            echoed.complete(false);
        }
    }

    private boolean listenOn(ReservedConnection own) throws SQLException {
        Optional<Notifications> source = Notifications.of(own.jdbc());
        if (source.isEmpty()) {
            return false;
        }
        String channel = Messages.channelOf(clientId);
        Sql.execute(own.jdbc(), "LISTEN " + channel, List.of());
        for (long testAt = System.nanoTime(), unheard = 0;
                !requireNonNull(hearer).isClosed(); ) {
            if (System.nanoTime() - testAt >= 0) {
                if (unheard++ > 0) {
                    // The connection may be dead, which this finds out. Or a pooler does not pass notifications on.
                    messages.route(Message.Route.POLL);
                    Sql.execute(own.jdbc(), "LISTEN " + channel, List.of());
                }
                sendEcho();
                testAt = System.nanoTime() + TEST_EVERY;
            }
            for (String payload : source.get().await(LISTEN_MILLIS)) {
                if (payload.equals(ECHO)) {
                    unheard = 0;
                    messages.route(Message.Route.NOTIFY);
                    echoed.complete(true);
                }
                Message.deliver(Messages.decode(payload), listener);
            }
        }
        Sql.execute(own.jdbc(), "UNLISTEN " + channel, List.of());
        return true;
    }

    /** From another connection, because one hears itself even through a pooler. Its failure is not the listener's. */
    private void sendEcho() {
        try {
            connections.use(other -> messages.notify(other.jdbc(), clientId, List.of(ECHO)));
        } catch (SQLException | RuntimeException e) {
            log.debug("A test notification could not be sent", e);
        }
    }
}
