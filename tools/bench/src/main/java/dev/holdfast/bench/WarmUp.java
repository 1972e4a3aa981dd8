package dev.holdfast.bench;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Decides when a JVM is warm. It goes through all its workloads in rounds, for the time asked for, and then for as
 * long as the rates still rise, up to a limit.
 */
final class WarmUp {
    private static final double STEADY_RISE = 1.05;
    private static final Duration LONG = Duration.ofSeconds(30);

    private final Duration length;
    private double[] latest = {};
    private double rise = Double.POSITIVE_INFINITY;
    private int done;

    WarmUp(Duration length) {
        this.length = length;
    }

    /** A short warm-up has few rounds, or connecting would take most of its time. */
    static int rounds(Duration length) {
        return length.compareTo(LONG) < 0 ? 2 : 4;
    }

    Duration roundLength() {
        return length.dividedBy(rounds(length));
    }

    /** Notes a round's rate on each workload. */
    void record(double... rates) {
        double[] before = latest;
        latest = Arrays.stream(rates).map(rate -> Math.max(rate, 1)).toArray();
        if (done++ > 0) {
            // The geometric mean, so that the fastest workload does not drown the others.
            rise = Math.exp(IntStream.range(0, rates.length)
                    .mapToDouble(i -> Math.log(latest[i] / before[i]))
                    .average()
                    .orElseThrow());
        }
    }

    boolean needsAnotherRound() {
        // Whoever asks for a short warm-up wants a short run.
        int extra = length.compareTo(LONG) < 0 ? 0 : 2;
        return done < rounds(length) || (!isSteady() && done < rounds(length) + extra);
    }

    boolean isSteady() {
        return rise <= STEADY_RISE;
    }

    /** Returns by how much the latest round was faster than the one before. */
    long risePercent() {
        return Math.round((rise - 1) * 100);
    }

    Duration spent() {
        return roundLength().multipliedBy(done);
    }
}
