package dev.holdfast.zookeeper;

import dev.holdfast.util.Threads;
import org.jspecify.annotations.Nullable;

/** Work that may block for seconds, and so has a thread of its own while it runs. */
final class BackgroundTask {
    private final Threads threads;
    private final Runnable task;
    private @Nullable Thread latest;

    BackgroundTask(String role, Runnable task) {
        threads = new Threads("zookeeper-" + role);
        this.task = task;
    }

    synchronized void startUnlessRunning() {
        if (latest == null || !latest.isAlive()) {
            latest = threads.newThread(task);
            latest.start();
        }
    }
}
