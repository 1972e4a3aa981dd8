package dev.holdfast.redis.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.util.Threads;
import io.netty.util.NetUtil;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** Looks up host names, each on a thread of its own, so that one that hangs holds up no other. */
final class HostLookups implements AutoCloseable {
    private static final long IDLE_SECONDS = 1;

    /** A lookup that blocks. */
    interface Resolver {
        void resolve(String host) throws UnknownHostException;
    }

    private final Resolver resolver;
    private final ScheduledExecutorService timers;
    private final Duration timeout;
    private final Map<String, CompletableFuture<Void>> inFlight = new ConcurrentHashMap<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ExecutorService pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), this::newThread);

    HostLookups(Resolver resolver, ScheduledExecutorService timers, Duration timeout) {
        this.resolver = resolver;
        this.timers = timers;
        this.timeout = timeout;
    }

    /** Joins the lookup of this host, or starts one. It fails with {@link Stalled} after the timeout. */
    CompletableFuture<Void> lookUp(String host) {
        if (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Void> fresh = new CompletableFuture<>();
        CompletableFuture<Void> running = inFlight.putIfAbsent(host, fresh);
        CompletableFuture<Void> bounded = (running == null ? fresh : running).copy();
        try {
            if (running == null) {
                pool.execute(() -> resolve(host, fresh));
            }
            var limit =
                    timers.schedule(() -> bounded.completeExceptionally(new Stalled()), timeout.toNanos(), NANOSECONDS);
            var unused = bounded.whenComplete((found, failure) -> limit.cancel(false));
        } catch (RejectedExecutionException closed) {
            fresh.completeExceptionally(closed);
            bounded.completeExceptionally(closed);
        }
        return bounded;
    }

    /** A thread inside the system's resolver cannot be interrupted. It is a daemon, and ends when that returns. */
    @Override
    public void close() {
        pool.shutdownNow();
        inFlight.values().forEach(lookup -> lookup.cancel(false));
        long until = System.nanoTime() + SECONDS.toNanos(1);
        threads.stream().takeWhile(thread -> System.nanoTime() - until < 0).forEach(Threads::join);
    }

    private void resolve(String host, CompletableFuture<Void> lookup) {
        try {
            resolver.resolve(host);
            inFlight.remove(host);
            lookup.complete(null);
        } catch (UnknownHostException | RuntimeException e) {
            inFlight.remove(host);
            lookup.completeExceptionally(e);
        }
    }

    private Thread newThread(Runnable task) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = new Threads("lookup").newThread(task);
        threads.add(thread);
        return thread;
    }

    /** The name service gave no answer in time. */
    static final class Stalled extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Stalled() {
            super("the lookup of the host name timed out", null, false, false);
        }
    }
}
