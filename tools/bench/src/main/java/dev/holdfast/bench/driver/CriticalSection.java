package dev.holdfast.bench.driver;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The work that is done under a contended lock. It notices more workers inside than there is room for. */
final class CriticalSection {
    private static final long WORK_NANOS = 20_000;
    /** More than any workload has workers, and divisible by the size of its semaphore. */
    private static final int ROOM = 1 << 16;

    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicLong slept = new AtomicLong();

    void run() {
        runAmong(1);
    }

    /** Sleeps as the only worker inside. */
    void sleep(long nanos) {
        long start = System.nanoTime();
        inside(ROOM, () -> LockSupport.parkNanos(nanos));
        slept.addAndGet(System.nanoTime() - start);
    }

    /** Returns how long workers have slept inside so far. */
    long sleptNanos() {
        return slept.get();
    }

    void runAsReader() {
        runAmong(ROOM);
    }

    /** Works as one of at most {@code allowed} workers. */
    void runAmong(int allowed) {
        inside(ROOM / allowed, CriticalSection::spin);
    }

    /** No sleep is this short. */
    private static void spin() {
        long start = System.nanoTime();
        while (System.nanoTime() - start < WORK_NANOS) {
            Thread.onSpinWait();
        }
    }

    private void inside(int part, Runnable work) {
        try {
            if (taken.addAndGet(part) > ROOM) {
                throw new ExclusionViolation("more workers held one lock at once than it allows");
            }
            work.run();
        } finally {
            taken.addAndGet(-part);
        }
    }
}
