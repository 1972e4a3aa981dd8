package dev.holdfast.bench.driver;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Tells the workers whether they are being measured, and brings back their first failure. */
final class MeasurementWindow {
    enum Phase {
        LEAD_IN,
        OPEN,
        CLOSED
    }

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final CountDownLatch failed = new CountDownLatch(1);
    private volatile Phase phase = Phase.LEAD_IN;

    Phase phase() {
        return phase;
    }

    void enter(Phase next) {
        phase = next;
    }

    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
        failed.countDown();
    }

    /** Lets the workers run for this long, unless one fails. */
    void pass(Duration time) throws InterruptedException {
        if (failed.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
            throwIfFailed();
        }
    }

    void throwIfFailed() {
        Throwable cause = failure.get();
        if (cause instanceof ExclusionViolation violation) {
            throw violation;
        }
        if (cause != null) {
            throw new IllegalStateException("A worker failed: " + cause, cause);
        }
    }
}
