package dev.holdfast.testkit.process;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for servers to reach a state. While they change, an error or a cut connection only means "not yet". */
public final class Poll {
    // A starved Sentinel does nothing for 30 s, and may then need another election.
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(90);
    private static final Duration INTERVAL = Duration.ofMillis(50);

    private Poll() {}

    public static void until(String what, BooleanSupplier condition, Supplier<String> diagnosis) {
        long start = System.nanoTime();
        RuntimeException last = null;
        while (System.nanoTime() - start < WAIT_LIMIT.toNanos()
                && !Thread.currentThread().isInterrupted()) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (IllegalStateException | UncheckedIOException e) {
                last = e;
            }
            LockSupport.parkNanos(INTERVAL.toNanos());
        }
        throw new AssertionError("Gave up waiting until " + what + diagnosis.get(), last);
    }
}
