package dev.holdfast.engine;

import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Threads;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A few threads for users' code. They start on demand and end when idle. More are added only while all of them are
 * stuck, so that callbacks which block cannot keep the others waiting.
 */
final class CallbackPool {
    private static final int THREADS = 4;
    private static final int MAX_THREADS = 64;
    private static final long CHECK_INTERVAL = 50 * Terms.MILLI;
    /** More than one, so that a pause of the whole JVM does not look like stuck threads. */
    private static final int CHECKS_UNTIL_STUCK = 3;

    private final Scheduler scheduler;
    private final ThreadPoolExecutor pool;
    private final AtomicBoolean watching = new AtomicBoolean();

    CallbackPool(String role, Scheduler scheduler) {
        this.scheduler = scheduler;
        pool = new ThreadPoolExecutor(
                THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedTransferQueue<>(), new Threads(role));
        pool.allowCoreThreadTimeOut(true);
    }

    void execute(Runnable task) {
        scheduler.workStarted();
        Runnable counted = () -> {
            try {
                task.run();
            } finally {
                scheduler.workEnded();
            }
        };
        try {
            pool.execute(counted);
            watchIfBehind();
        } catch (RejectedExecutionException closed) {
            // The client's I/O and timer threads have ended before this pool, so the caller is a user's thread.
            counted.run();
        }
    }

    /** Lets queued tasks run, and then ends the threads. */
    void shutDown() {
        pool.shutdown();
    }

    boolean hasEnded() {
        return pool.isTerminated();
    }

    private void watchIfBehind() {
        if (!watching.get() && !pool.getQueue().isEmpty() && !watching.getAndSet(true)) {
            checkLater(null, 0);
        }
    }

    private void checkLater(@Nullable Runnable oldest, int sightings) {
        scheduler.at(scheduler.now() + CHECK_INTERVAL, () -> check(oldest, sightings));
    }

    private void check(@Nullable Runnable oldestBefore, int sightings) {
        Runnable oldest = pool.getQueue().peek();
        if (oldest == null) {
            resize(THREADS);
            watching.set(false);
            watchIfBehind();
        } else if (oldest != oldestBefore) {
            checkLater(oldest, 1);
        } else if (sightings + 1 < CHECKS_UNTIL_STUCK) {
            checkLater(oldest, sightings + 1);
        } else {
            resize(Math.min(pool.getCorePoolSize() + THREADS, MAX_THREADS));
            checkLater(null, 0);
        }
    }

    private void resize(int threads) {
        if (threads != pool.getCorePoolSize()) {
            pool.setMaximumPoolSize(MAX_THREADS);
            pool.setCorePoolSize(threads);
        }
    }
}
