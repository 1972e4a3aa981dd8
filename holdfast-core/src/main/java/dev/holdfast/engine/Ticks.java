package dev.holdfast.engine;

import dev.holdfast.spi.Text;
import java.time.Duration;
import java.time.Instant;

/** Checks and computes the times of a job. */
public final class Ticks {
    /** Well within the 43 bits that a {@link RunRecord} has for a tick. */
    private static final Instant END = Instant.parse("2200-01-01T00:00:00Z");

    private static final Duration MAX_TIME = Duration.ofDays(365);

    private Ticks() {}

    /** Rounds a time down to a multiple of the period. */
    public static Instant startOfPeriod(Instant time, Duration period) {
        long length = millis("A job's period", period, Duration.ofMillis(1));
        if (!period.equals(Duration.ofMillis(length))) {
            throw new IllegalArgumentException("A job's period is " + period + ". Give whole milliseconds.");
        }
        return Instant.ofEpochMilli(millis(time) / length * length);
    }

    static long millis(Instant tick) {
        if (Limits.present("The tick", tick).isBefore(Instant.EPOCH) || !tick.isBefore(END)) {
            throw new IllegalArgumentException("The tick is " + tick + ". Give a time from 1970 to 2199.");
        }
        return tick.toEpochMilli();
    }

    static long memoryMillis(Duration time) {
        return millis("The time for which a job is remembered", time, Duration.ofSeconds(1));
    }

    private static long millis(String what, Duration time, Duration min) {
        if (Limits.present(what, time).compareTo(min) < 0 || time.compareTo(MAX_TIME) > 0) {
            throw new IllegalArgumentException(
                    what + " is " + Text.of(time) + ". Give " + Text.of(min) + " to " + Text.of(MAX_TIME) + ".");
        }
        return time.toMillis();
    }
}
