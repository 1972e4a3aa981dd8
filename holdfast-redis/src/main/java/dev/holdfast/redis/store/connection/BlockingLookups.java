package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.util.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Looks up what a connection needs and what may block: the addresses of a host, and credentials. Each lookup has a
 * thread of its own, so that one that hangs holds up nothing else.
 */
final class BlockingLookups implements AutoCloseable {
    /** Longer than the interval at which a host name is checked. */
    private static final long IDLE_SECONDS = 2;
    /** How long a reconnect waits for a new answer, if it has an old one. */
    private static final long FRESH_NANOS = MILLISECONDS.toNanos(100);

    private final ScheduledExecutorService timers;
    private final Duration timeout;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ExecutorService pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), this::newThread);

    BlockingLookups(ScheduledExecutorService timers, Duration timeout) {
        this.timers = timers;
        this.timeout = timeout;
    }

    <T> Lookup<T> of(Callable<T> source) {
        return new Lookup<>(source);
    }

    /** A thread inside the system's resolver cannot be interrupted. It is a daemon, and ends when that returns. */
    @Override
    public void close() {
        pool.shutdownNow();
        long until = System.nanoTime() + SECONDS.toNanos(1);
        threads.stream().takeWhile(thread -> System.nanoTime() - until < 0).forEach(Threads::join);
    }

    private Thread newThread(Runnable task) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Threads("lookup").newThread(task);
        threads.add(thread);
        return thread;
    }

    /** One question that is asked again and again, but never twice at a time. */
    final class Lookup<T> {
        private final Callable<T> source;

        private volatile @Nullable CompletableFuture<T> running;
        private volatile @Nullable T last;

        private Lookup(Callable<T> source) {
            this.source = source;
        }

        /** Returns a new answer, or the last one if that fails or is slow. With neither, it may fail as {@link Stalled}. */
        CompletableFuture<T> get() {
            CompletableFuture<T> answer = new CompletableFuture<>();
            try {
                var limit = timers.schedule(
                        () -> settle(answer, new Stalled()),
                        last == null ? timeout.toNanos() : FRESH_NANOS,
                        NANOSECONDS);
                var unused = ask().whenComplete((found, failure) -> {
                    limit.cancel(false);
                    settle(answer, failure);
                });
            } catch (Throwable noThread) {
                settle(answer, noThread);
            }
            return answer;
        }

        /** Starts a lookup unless one is under way, and returns the last answer. */
        @Nullable
        T poll() {
            T known = last;
            var unused = ask();
            return known;
        }

        private void settle(CompletableFuture<T> answer, Throwable failure) {
            T known = last;
            if (known != null) {
                answer.complete(known);
            } else {
                answer.completeExceptionally(failure);
            }
        }

        private synchronized CompletableFuture<T> ask() {
            CompletableFuture<T> lookup = running;
            if (lookup == null) {
                CompletableFuture<T> fresh = new CompletableFuture<>();
                pool.execute(() -> run(fresh));
                running = lookup = fresh;
            }
            return lookup;
        }

        private void run(CompletableFuture<T> lookup) {
            try {
                try {
                    last = source.call();
                } finally {
                    synchronized (this) {
                        running = null;
                    }
                }
                lookup.complete(last);
            } catch (Throwable failure) {
                lookup.completeExceptionally(failure);
            }
        }
    }

    /** No answer came in time. */
    static final class Stalled extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Stalled() {
            super("the lookup timed out", null, false, false);
        }
    }
}
