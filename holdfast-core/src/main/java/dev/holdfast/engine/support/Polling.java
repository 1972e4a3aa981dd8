package dev.holdfast.engine.support;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits in real time, even on a test clock, and keeps the interrupt status. */
public final class Polling {

    private Polling() {}

    /** Asks every {@code step} nanoseconds, and tells whether the condition came true within {@code limit}. */
    public static boolean until(BooleanSupplier condition, long step, long limit) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (!condition.getAsBoolean()) {
                if (System.nanoTime() - start >= limit) {
                    return false;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(step);
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
