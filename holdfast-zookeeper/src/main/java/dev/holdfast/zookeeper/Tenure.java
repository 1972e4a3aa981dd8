package dev.holdfast.zookeeper;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Works out until when the ensemble is sure to keep a session. Times are nanoseconds.
 *
 * <p>Only the leader expires a session, one time-out after it last learned of it. It learns at once when the session
 * connects. After that a follower reports it only when the leader pings, every half tick: a request that the follower
 * forwards does not count. So a heartbeat is taken to have been reported once the leader has answered another request
 * that left a quarter of the time-out later, since the time-out is at least two ticks.
 *
 * <p>That leader may have been deposed without knowing, and so only a write that the quorum confirmed turns this into
 * time that can be counted on. A later leader gives every session a full time-out.
 */
final class Tenure {
    private final Deque<Beat> unreported = new ArrayDeque<>();

    private long timeout;
    private long reported;
    private volatile long keptUntil;

    long keptUntil() {
        return keptUntil;
    }

    /** Starts afresh, on a connection that was begun at {@code begunAt}. */
    synchronized void connected(long begunAt, long negotiatedTimeout) {
        timeout = negotiatedTimeout;
        reported = begunAt;
        unreported.clear();
    }

    /** Notes that the leader has answered a heartbeat. False means that only a new connection can prove anything. */
    synchronized boolean leaderAnswered(long sentAt, long now) {
        if (!catchUp(sentAt, now)) {
            return false;
        }
        unreported.add(new Beat(sentAt, now));
        return true;
    }

    synchronized void quorumAnswered(long sentAt, long now) {
        catchUp(sentAt, now);
        keptUntil = Math.max(keptUntil, reported + timeout);
    }

    private boolean catchUp(long sentAt, long now) {
        // A leader that wakes from a pause may answer first, and then expire the session before it pings again.
        if (now >= reported + timeout - timeout / 8) {
            return false;
        }
        while (!unreported.isEmpty() && unreported.getFirst().answeredAt + timeout / 4 <= sentAt) {
            reported = unreported.removeFirst().sentAt;
        }
        return true;
    }

    private record Beat(long sentAt, long answeredAt) {}
}
