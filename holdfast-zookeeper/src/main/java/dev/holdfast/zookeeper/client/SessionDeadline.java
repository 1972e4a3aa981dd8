package dev.holdfast.zookeeper.client;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Works out until when the ensemble is sure to keep a session. Times are nanoseconds.
 *
 * <p>Only the leader expires a session, one time-out after it last learned of it. It learns at once when the session
 * connects. After that a follower reports it only when the leader pings, every half tick: a request that the follower
 * forwards does not count. The time-out is at least two ticks, so a follower has been pinged after a heartbeat once
 * the leader has answered a request that left a quarter of the time-out later. Its reply may still be lost. It travels
 * ahead of any request that leaves after that answer, and so the heartbeat counts once such a request is answered too.
 *
 * <p>That leader may have been deposed without knowing, and so only a write that the quorum confirmed turns this into
 * time that can be counted on. A later leader gives every session a full time-out.
 */
public final class SessionDeadline {
    private final Deque<Beat> unreported = new ArrayDeque<>();
    /** Heartbeats whose report has left the follower, each with the time of the answer that showed it. */
    private final Deque<Beat> underWay = new ArrayDeque<>();

    private long timeout;
    private long reported;
    private boolean frozen;
    private volatile long keptUntil;

    public long keptUntil() {
        return keptUntil;
    }

    /** Vouches for no more than it has so far, whatever is still answered. */
    public synchronized void freeze() {
        frozen = true;
    }

    /** Starts afresh, on a connection that was begun at {@code begunAt}. */
    public synchronized void connected(long begunAt, long negotiatedTimeout) {
        timeout = negotiatedTimeout;
        reported = begunAt;
        unreported.clear();
        underWay.clear();
    }

    /** Notes that the leader has answered a heartbeat. False means that only a new connection can prove anything. */
    public synchronized boolean leaderAnswered(long sentAt, long now) {
        if (!catchUp(sentAt, now)) {
            return false;
        }
        unreported.add(new Beat(sentAt, now));
        return true;
    }

    synchronized void quorumAnswered(long sentAt, long now) {
        catchUp(sentAt, now);
        if (!frozen) {
            // The leader's clock may run 1% fast, and has done so since the report, not only since this write.
            keptUntil = Math.max(keptUntil, reported + timeout - timeout / 100);
        }
    }

    private boolean catchUp(long sentAt, long now) {
        // A leader that wakes from a pause may answer first, and then expire the session before it pings again.
        if (now >= reported + timeout - timeout / 8) {
            return false;
        }
        while (!underWay.isEmpty() && underWay.getFirst().answeredAt < sentAt) {
            reported = underWay.removeFirst().sentAt;
        }
        while (!unreported.isEmpty() && unreported.getFirst().answeredAt + timeout / 4 <= sentAt) {
            underWay.add(new Beat(unreported.removeFirst().sentAt, now));
        }
        return true;
    }

    private record Beat(long sentAt, long answeredAt) {}
}
