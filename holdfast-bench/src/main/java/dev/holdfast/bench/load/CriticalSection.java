package dev.holdfast.bench.load;

import java.util.concurrent.atomic.AtomicInteger;

/** The work that is done under a contended lock. It notices a second worker inside. */
final class CriticalSection {
    private static final long WORK_NANOS = 20_000;

    private final AtomicInteger inside = new AtomicInteger();

    void run() {
        int present = inside.incrementAndGet();
        try {
            if (present != 1) {
                throw new ExclusionViolation(present + " workers held one lock at once");
            }
            // No sleep is this short.
            long start = System.nanoTime();
            while (System.nanoTime() - start < WORK_NANOS) {
                Thread.onSpinWait();
            }
        } finally {
            inside.decrementAndGet();
        }
    }
}
