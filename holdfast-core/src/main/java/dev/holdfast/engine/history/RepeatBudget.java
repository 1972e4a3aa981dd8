package dev.holdfast.engine.history;

import dev.holdfast.util.Scheduler;

/**
 * How much a client may write of leases that it has written before. Without a limit, repeats that fill the history
 * shorten the time for which it keeps them, and so call for more repeats, until it holds nothing else.
 */
final class RepeatBudget {
    /** Repeats may take one part in this many of the history, over the time for which it should keep records. */
    private static final int SHARE = 4;

    /** The same over the time for which a full history does keep them. It is small, because every client has it. */
    private static final int SHARE_WHEN_FULL = 64;

    private final HistorySettings settings;

    /** A lease is repeated twice in its record's life, so no more than half the share is needed at once. */
    private final double most;

    private double bytes;
    private long updatedAt;

    RepeatBudget(HistorySettings settings, long now) {
        this.settings = settings;
        most = settings.maxBytes() / (2.0 * SHARE);
        bytes = most;
        updatedAt = now;
    }

    /** Tells whether anything is left, given for how many nanoseconds the size limit lets the store keep a record. */
    boolean hasRoom(long now, long spanKept) {
        double timeToEarnAll = Math.min(
                (double) SHARE * settings.keepMillis() * Scheduler.MILLI,
                (double) SHARE_WHEN_FULL * Math.max(spanKept, HistoryWriter.MIN_REPEAT));
        bytes = Math.min(most, bytes + settings.maxBytes() * ((now - updatedAt) / timeToEarnAll));
        updatedAt = now;
        return bytes > 0;
    }

    /** It may be overdrawn, so that repeats come in batches that are worth a header. */
    void spend(long written) {
        bytes -= written;
    }
}
