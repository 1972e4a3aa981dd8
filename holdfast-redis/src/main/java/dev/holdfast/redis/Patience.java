package dev.holdfast.redis;

import java.util.concurrent.TimeUnit;

/**
 * How long a connection may be silent before another is tried. It is short enough to save the lease that is at stake,
 * but grows for a server that accepts connections faster than it answers, or no answer would ever get through.
 */
final class Patience {
    /** Short enough that a call with no wait can still be answered on a new connection. */
    private static final long MAX_MILLIS = 400;

    private static final long MIN_MILLIS = 75;

    private long learned;

    long allowedSilence(long leaseMillis) {
        return Math.max(
                learned, TimeUnit.MILLISECONDS.toNanos(Math.max(MIN_MILLIS, Math.min(leaseMillis / 6, MAX_MILLIS))));
    }

    void answeredAfter(long silence) {
        learned = silence + silence / 2;
    }

    void gaveUpAfter(long silence) {
        learned = 2 * silence;
    }
}
