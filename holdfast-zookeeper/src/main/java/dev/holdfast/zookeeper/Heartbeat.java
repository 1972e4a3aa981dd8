package dev.holdfast.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.util.Scheduler;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has a session's leader answer regularly, and leaves a connection that is no longer of use. */
final class Heartbeat {
    private static final Logger log = LoggerFactory.getLogger(Heartbeat.class);

    private static final long SECOND = 1_000_000_000L;
    private static final int BEATS_PER_TIMEOUT = 16;

    private final Session session;
    private final ZooKeeperSettings settings;
    private final Scheduler clock;
    /** Closing a TLS connection to a silent server blocks for seconds. */
    private final BackgroundTask reconnect = new BackgroundTask("reconnect", this::dropConnection);

    private long nextAt;
    /** Counted in beats, so that a pause of this process is not taken for silence. */
    private int silentBeats;

    private int disconnectedBeats;

    private volatile long roundTrips;

    Heartbeat(Session session, ZooKeeperSettings settings, Scheduler clock) {
        this.session = session;
        this.settings = settings;
        this.clock = clock;
    }

    /** Returns how many beats have been answered, counting only those that left after the one before had its answer. */
    long roundTrips() {
        return roundTrips;
    }

    /** Returns the nanoseconds until the next beat. */
    long beatIfDue() {
        long now = clock.now();
        if (now >= nextAt) {
            int granted = session.handle.getSessionTimeout();
            long timeout = MILLISECONDS.toNanos(granted > 0 ? granted : settings.sessionMillis);
            long period = Math.max(Math.min(timeout / BEATS_PER_TIMEOUT, 2 * SECOND), SECOND / 100);
            nextAt = now + period;
            beat(timeout, period);
        }
        return nextAt - now;
    }

    private void beat(long timeout, long period) {
        silentBeats = session.client.heardAnything() ? 0 : silentBeats + 1;
        disconnectedBeats = session.isConnected() || session.handle.getSessionId() == 0 ? 0 : disconnectedBeats + 1;
        session.servers.refresh();
        if (silentBeats * period > timeout + 3 * SECOND) {
            // A working client fails its calls after each attempt to connect, which takes one time-out at most.
            session.abandon("a thread of ZooKeeper's client has died or is stuck");
        } else if (disconnectedBeats * period > 2 * timeout) {
            // A new or restored ensemble hangs up on a client that has seen a later transaction, which retries for
            // ever.
            session.abandon("no server has accepted it for twice its time-out");
        } else if (!session.isConnected()) {
            // An answer shows that the news of a connection was lost to an Error.
            var unused = session.client.sync(session::isConnected).thenAccept(this::reconnectUnless);
        } else if ((silentBeats + 1) % (Math.max(2, SECOND / period) + 2) == 0 || session.servers.hasMoved()) {
            // The client itself would bear silence for two thirds of the time-out, which is longer than a lease can.
            reconnect.startUnlessRunning();
        } else {
            send();
            session.requests.tidyIfDue();
        }
    }

    private void send() {
        long sentAt = clock.now();
        long before = roundTrips;
        var unused = session.client
                .sync(() -> {
                    roundTrips = Math.max(roundTrips, before + 1);
                    return session.deadline.leaderAnswered(sentAt, clock.now());
                })
                .thenAccept(this::reconnectUnless);
    }

    private void reconnectUnless(boolean sound) {
        if (!sound) {
            reconnect.startUnlessRunning();
        }
    }

    private void dropConnection() {
        log.debug("Dropping the connection to ZooKeeper, to keep the session alive on another");
        try {
            session.handle.updateServerList(settings.hosts);
        } catch (IOException e) {
            log.debug("The connection had ended already", e);
        }
        // The client notices only when it has something to send.
        var unused = session.client.sync();
    }
}
