package dev.holdfast.redis.store.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * How many full rounds may be in flight. A renewal waits for all of them, so there are only enough to fill the round
 * trip and to give Redis a few milliseconds of work, at the pace that it has shown lately.
 */
final class SendWindow {
    /** One for Redis to work on, and one on its way. */
    private static final int MIN_ROUNDS = 2;

    private static final long QUEUED_NANOS = MILLISECONDS.toNanos(4);
    /** A cheap round says little about the next. */
    private static final long MIN_COST_NANOS = MILLISECONDS.toNanos(1);

    /** Rounds that follow each other more closely than this cost Redis more than they save their callers. */
    private static final long SMALL_ROUND_NANOS = 50_000;

    private final int maxRounds;

    /** Zero until it has been measured. */
    private long roundTrip;

    private long cost;

    SendWindow(int maxRounds) {
        this.maxRounds = maxRounds;
    }

    /** Returns how many rounds may be in flight without a backlog: more over a network, or callers would wait for a reply. */
    int smallRounds() {
        return (int) Math.min(cost > QUEUED_NANOS ? rounds() : maxRounds, MIN_ROUNDS + roundTrip / SMALL_ROUND_NANOS);
    }

    int rounds() {
        return (int) Math.min(maxRounds, MIN_ROUNDS + (roundTrip + QUEUED_NANOS) / Math.max(cost, MIN_COST_NANOS));
    }

    /**
     * Learns from the reply that ended a round.
     *
     * @param latency since the round was sent
     * @param gap since the round before it ended
     * @param alone whether it was one operation with nothing ahead of it, which alone can show a longer round trip
     */
    void answered(long latency, long gap, boolean alone) {
        roundTrip = roundTrip == 0 ? latency : Math.min(latency, alone ? 2 * roundTrip : roundTrip);
        cost = Math.max(Math.min(latency - roundTrip, gap), cost - cost / 8);
    }
}
