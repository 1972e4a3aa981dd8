package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.EventExecutor;

/** Runs a task on the I/O thread at a slow pace, and sooner on demand, but never in a burst. */
public final class Poller {
    private static final long GAP_NANOS = MILLISECONDS.toNanos(100);

    private final EventExecutor ioThread;
    private final Runnable task;

    private long ranAt = System.nanoTime() - GAP_NANOS;
    private boolean due;
    private boolean stopped;

    public Poller(EventExecutor ioThread, Runnable task) {
        this.ioThread = ioThread;
        this.task = task;
    }

    public void every(long millis) {
        var unused = IoTasks.repeat(ioThread, millis, this::soon);
    }

    public void soon() {
        if (!due && !stopped) {
            var unused = ioThread.schedule(this::run, Math.max(0, ranAt + GAP_NANOS - System.nanoTime()), NANOSECONDS);
            due = true;
        }
    }

    public void stop() {
        stopped = true;
    }

    private void run() {
        due = false;
        ranAt = System.nanoTime();
        if (!stopped) {
            task.run();
        }
    }
}
