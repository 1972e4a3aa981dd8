package dev.holdfast.engine.history;

import java.util.concurrent.TimeUnit;

/** Keeps a lasting trouble from flooding the log. Only one thread may use it at a time. */
final class OnceAMinute {
    private long next = System.nanoTime();

    boolean isDue() {
        long now = System.nanoTime();
        if (now - next < 0) {
            return false;
        }
        next = now + TimeUnit.MINUTES.toNanos(1);
        return true;
    }
}
