package dev.holdfast.bench.driver;

import java.util.concurrent.atomic.AtomicInteger;

/** The work that is done under a contended lock. It notices more workers inside than there is room for. */
final class CriticalSection {
    private static final long WORK_NANOS = 20_000;
    /** More than any workload has workers, and divisible by the size of its semaphore. */
    private static final int ROOM = 1 << 16;

    private final AtomicInteger taken = new AtomicInteger();

    void run() {
        runAmong(1);
    }

    void runAsReader() {
        runAmong(ROOM);
    }

    /** Works as one of at most {@code allowed} workers. */
    void runAmong(int allowed) {
        int part = ROOM / allowed;
        try {
            if (taken.addAndGet(part) > ROOM) {
                throw new ExclusionViolation("more workers held one lock at once than it allows");
            }
            // No sleep is this short.
            long start = System.nanoTime();
            while (System.nanoTime() - start < WORK_NANOS) {
                Thread.onSpinWait();
            }
        } finally {
            taken.addAndGet(-part);
        }
    }
}
