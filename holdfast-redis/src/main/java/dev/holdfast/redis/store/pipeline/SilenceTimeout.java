package dev.holdfast.redis.store.pipeline;

import java.util.concurrent.TimeUnit;

/**
 * How long a connection may be silent before another is tried. It is short enough to save the lease that is at stake,
 * but grows for a server that accepts connections faster than it answers, or no answer would ever get through.
 */
final class SilenceTimeout {
    /** Short enough that a call with no wait can still be answered on a new connection. */
    private static final long MAX_MILLIS = 400;

    private static final long MIN_MILLIS = 75;

    private long learned;
    private long learnedAt;

    /** What was learned holds only for a silence that begins soon after: one slow reply says nothing about later. */
    long allowedSilence(long leaseMillis, long silentSince) {
        long forLease = TimeUnit.MILLISECONDS.toNanos(Math.max(MIN_MILLIS, Math.min(leaseMillis / 6, MAX_MILLIS)));
        return silentSince - learnedAt < learned ? Math.max(learned, forLease) : forLease;
    }

    void answeredAfter(long silence, long now) {
        learned = silence + silence / 2;
        learnedAt = now;
    }

    void gaveUpAfter(long silence, long now) {
        learned = 2 * silence;
        learnedAt = now;
    }
}
