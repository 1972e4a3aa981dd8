package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads on which users' code runs. Loss listeners have their own, so that work chained to a future cannot delay
 * the news of a loss. Threads start on demand and end when idle.
 */
final class Callbacks {
    private static final Logger log = LoggerFactory.getLogger(Callbacks.class);
    private static final int THREADS = 4;

    private final Scheduler scheduler;
    private final ExecutorService completions = pool("callback");
    private final ExecutorService listeners = pool("listener");

    Callbacks(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Runs a task that completes a user's future. */
    void run(Runnable task) {
        execute(completions, task);
    }

    /** Calls the listeners of one lease, each as a task of its own, and completes when all have returned. */
    CompletableFuture<Void> tell(List<Consumer<LeaseLoss>> all, LeaseLoss loss) {
        CompletableFuture<?>[] told = new CompletableFuture<?>[all.size()];
        for (int i = 0; i < told.length; i++) {
            Consumer<LeaseLoss> listener = all.get(i);
            CompletableFuture<Void> done = new CompletableFuture<>();
            told[i] = done;
            execute(listeners, () -> {
                try {
                    listener.accept(loss);
                } catch (RuntimeException | Error e) {
                    log.error("A listener failed on this news: {}", loss, e);
                } finally {
                    done.complete(null);
                }
            });
        }
        return CompletableFuture.allOf(told);
    }

    /** Lets queued tasks run, and then ends the threads. */
    void shutDown() {
        completions.shutdown();
        listeners.shutdown();
    }

    boolean haveEnded() {
        return completions.isTerminated() && listeners.isTerminated();
    }

    private void execute(ExecutorService pool, Runnable task) {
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
        } catch (RejectedExecutionException closed) {
            // The client's I/O and timer threads have ended before this pool, so the caller is a user's thread.
            counted.run();
        }
    }

    private static ExecutorService pool(String role) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedTransferQueue<>(), new Threads(role));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
