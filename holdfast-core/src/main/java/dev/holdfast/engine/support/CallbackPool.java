package dev.holdfast.engine.support;

import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Threads;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A few threads for users' code. They start on demand and end when idle. More are added only while tasks queue behind
 * callbacks that block. A burst of quick tasks adds none, however long it is.
 */
final class CallbackPool {
    private static final int THREADS = 4;
    private static final int MAX_THREADS = 64;
    private static final long CHECK_INTERVAL = 40 * Scheduler.MILLI;
    /** Threads that finish no more tasks than this each between two checks are blocking. */
    private static final int FEW_TASKS = 4;
    /** More than one, so that a pause of the whole JVM does not look like blocking. */
    private static final int SLOW_CHECKS = 3;

    private final Scheduler scheduler;
    private final Threads factory;
    private final ThreadPoolExecutor pool;
    private final AtomicBoolean watching = new AtomicBoolean();
    private final AtomicLong finished = new AtomicLong();

    CallbackPool(String role, Scheduler scheduler) {
        this.scheduler = scheduler;
        factory = new Threads(role);
        pool = new ThreadPoolExecutor(THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedTransferQueue<>(), factory);
        pool.allowCoreThreadTimeOut(true);
    }

    void execute(Runnable task) {
        scheduler.workStarted();
        Runnable counted = () -> {
            try {
                task.run();
            } finally {
                finished.incrementAndGet();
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

    boolean ownsCurrentThread() {
        return factory.hasRole(Thread.currentThread());
    }

    boolean hasEnded() {
        return pool.isTerminated();
    }

    private void watchIfBehind() {
        if (!watching.get() && !pool.getQueue().isEmpty() && !watching.getAndSet(true)) {
            checkLater(0);
        }
    }

    private void checkLater(int slowChecks) {
        long finishedBefore = finished.get();
        scheduler.at(scheduler.now() + CHECK_INTERVAL, () -> check(finished.get() - finishedBefore, slowChecks));
    }

    private void check(long tasksDone, int slowChecks) {
        int threads = Math.max(pool.getCorePoolSize(), pool.getPoolSize());
        if (pool.getQueue().isEmpty()) {
            resize(THREADS);
            watching.set(false);
            watchIfBehind();
        } else if (tasksDone > (long) FEW_TASKS * threads) {
            checkLater(0);
        } else {
            if (slowChecks + 1 >= SLOW_CHECKS) {
                resize(Math.min(2 * threads, MAX_THREADS));
            }
            checkLater(slowChecks + 1);
        }
    }

    private void resize(int threads) {
        if (threads != pool.getCorePoolSize()) {
            pool.setMaximumPoolSize(MAX_THREADS);
            pool.setCorePoolSize(threads);
        }
    }
}
