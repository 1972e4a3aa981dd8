package dev.holdfast.engine.support;

import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Threads;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
    private volatile boolean watching;
    private final AtomicLong finished = new AtomicLong();

    CallbackPool(String role, Scheduler scheduler) {
        this.scheduler = scheduler;
        factory = new Threads(role);
        pool = new ThreadPoolExecutor(THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedTransferQueue<>(), factory);
        pool.allowCoreThreadTimeOut(true);
    }

    /** Has a task run, until it no longer dies of an error of the JVM. If this throws, it will not be. */
    void execute(Runnable task) {
        new Task(task).retry();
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
        if (!watching && !pool.getQueue().isEmpty() && startWatching()) {
            try {
                checkLater(0);
            } catch (VirtualMachineError e) {
                watching = false;
                throw e;
            }
        }
    }

    private synchronized boolean startWatching() {
        boolean first = !watching;
        watching = true;
        return first;
    }

    private void checkLater(int slowChecks) {
        long finishedBefore = finished.get();
        scheduler.at(scheduler.now() + CHECK_INTERVAL, () -> check(finished.get() - finishedBefore, slowChecks));
    }

    private void check(long tasksDone, int slowChecks) {
        int threads = Math.max(pool.getCorePoolSize(), pool.getPoolSize());
        if (pool.getQueue().isEmpty()) {
            resize(THREADS);
            watching = false;
            watchIfBehind();
        } else if (tasksDone > (long) FEW_TASKS * threads) {
            checkLater(0);
        } else {
            // The threads may have died for lack of memory.
            pool.prestartCoreThread();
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

    /** It runs once, even if a submission that seemed to fail has gone through. */
    private final class Task extends Retries.Step implements Runnable {
        private final Runnable body;
        private final Retries retries = scheduler.retries();
        private boolean started;

        Task(Runnable body) {
            this.body = body;
        }

        @Override
        protected void retry() {
            boolean queued = false;
            try {
                scheduler.workStarted();
                try {
                    pool.execute(this);
                    queued = true;
                } catch (RejectedExecutionException closed) {
                    // The client's I/O and timer threads have ended before this pool, so the caller is a user's thread.
                    queued = true;
                    run();
                }
                watchIfBehind();
            } catch (VirtualMachineError e) {
                retries.add(this, e);
                if (!queued) {
                    scheduler.workEnded();
                }
            }
        }

        @Override
        public void run() {
            try {
                synchronized (this) {
                    if (started) {
                        return;
                    }
                    started = true;
                }
                try {
                    body.run();
                } catch (VirtualMachineError e) {
                    started = false;
                    retries.add(this, e);
                }
                finished.incrementAndGet();
            } catch (VirtualMachineError uncounted) {
                retries.cause = uncounted;
            } finally {
                scheduler.workEnded();
            }
        }
    }
}
