package dev.holdfast.engine.support;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Lets one caller at a time stay awake for a store that is very near, where parking and waking are a quarter of a round
 * trip. Each miss doubles the number of calls that do not try, so over a network hardly any do.
 */
public final class Spinner {
    private static final long LIMIT = 150_000;
    private static final int MAX_PAUSE = 4096;

    private final AtomicBoolean taken = new AtomicBoolean();
    private int pause = 1;
    /** Counted down without the flag: a lost update only shifts the next try. */
    private int callsToSkip;

    /** Returns when the result is there, or is not worth staying awake for. */
    public void awaitBriefly(BooleanSupplier done) {
        if (done.getAsBoolean()) {
            return;
        }
        if (callsToSkip > 0) {
            callsToSkip--;
        } else if (taken.compareAndSet(false, true)) {
            try {
                spin(done);
            } finally {
                taken.set(false);
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The I/O thread may need this very core.
    private void spin(BooleanSupplier done) {
        long start = System.nanoTime();
        boolean inTime = true;
        while (inTime && !done.getAsBoolean()) {
            Thread.yield();
            inTime = System.nanoTime() - start < LIMIT;
        }
        callsToSkip = inTime ? 0 : pause;
        pause = inTime ? Math.max(pause / 2, 1) : Math.min(pause * 2, MAX_PAUSE);
    }
}
