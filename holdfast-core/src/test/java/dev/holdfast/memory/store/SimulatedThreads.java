package dev.holdfast.memory.store;

import dev.holdfast.util.Retries;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool.ManagedBlocker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Real threads that make blocking calls in a {@link Simulation}. Its clock waits for them to come to rest, so their
 * work takes no simulated time. A thread is at rest when it has ended, or waits for a {@link CompletableFuture}.
 */
public final class SimulatedThreads {
    private static final long REST_LIMIT = TimeUnit.SECONDS.toNanos(30);

    private final List<Thread> running = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final Retries retries;

    SimulatedThreads(Retries retries) {
        this.retries = retries;
    }

    public CompletableFuture<Void> start(Body body) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                body.run();
                ended.complete(null);
            } catch (Throwable e) {
                ended.completeExceptionally(e);
                if (e instanceof VirtualMachineError) {
                    // Or the death of the thread would free a lock that the failed call had left behind.
                    running.remove(Thread.currentThread());
                    closed.join();
                }
            } finally {
                running.remove(Thread.currentThread());
            }
        });
        thread.setDaemon(true);
        running.add(thread);
        thread.start();
        return ended;
    }

    /** Looks until it sees the same waits twice, because a thread may wake one that has just been looked at. */
    void awaitRest() {
        long start = System.nanoTime();
        for (List<ManagedBlocker> seen = waits(); seen == null || !seen.equals(waits()); seen = waits()) {
            if (System.nanoTime() - start > REST_LIMIT) {
                throw new AssertionError("One of these neither ends nor waits for a future: "
                        + running.stream()
                                .map(thread -> List.of(thread.getStackTrace()))
                                .toList());
            }
            LockSupport.parkNanos(20_000);
        }
    }

    void close() {
        closed.complete(null);
        running.forEach(Thread::interrupt);
    }

    /** Returns what each thread waits for, or null if one is not at rest. */
    private List<ManagedBlocker> waits() {
        List<ManagedBlocker> waits = new ArrayList<>();
        for (Thread thread : running) {
            // Unlike the thread's state, this changes as soon as the future completes.
            if (LockSupport.getBlocker(thread) instanceof ManagedBlocker wait && !wait.isReleasable()) {
                waits.add(wait);
            } else {
                // A revocation pauses in real time between its attempts, and a retry that is to wake a thread waits for
                // the clock.
                if (thread.getState() == Thread.State.TIMED_WAITING || !retries.isEmpty()) {
                    LockSupport.unpark(thread);
                }
                return null;
            }
        }
        return waits;
    }

    @FunctionalInterface
    public interface Body {
        void run() throws InterruptedException;
    }
}
