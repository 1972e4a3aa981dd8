package dev.holdfast.contract.support;

import java.time.Duration;

/** The time since its creation, on the monotonic clock. */
public final class Stopwatch {
    private final long start = System.nanoTime();

    /** Returns the time so far. */
    public Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    /** Returns what is left of {@code budget}. */
    public Duration leftOf(Duration budget) {
        return budget.minus(elapsed());
    }
}
