package dev.holdfast.spring.internal.lease;

import dev.holdfast.DistributedLock;
import dev.holdfast.internal.EngineAccess.ForLock;
import dev.holdfast.internal.EngineAccess.ForMultiLock;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a call does not hold yet, within one wait. Several locks go to the engine's multi-lock. The loops serve a
 * single lock or a job, and an application that has wrapped its locks, which leaves only their public interfaces.
 */
final class LeaseTaker {
    private final Queue<LeaseRequest> missing = new ArrayDeque<>();
    private final Duration wait;
    private final long start = System.nanoTime();
    /** Is given each lease as it comes. */
    private final Consumer<SharedLease> receiver;

    LeaseTaker(Duration wait, Consumer<SharedLease> receiver) {
        this.wait = wait;
        this.receiver = receiver;
    }

    void add(LeaseRequest request) {
        missing.add(request);
    }

    /** Takes locks as the thread's own, so that the method and {@code getLock} re-enter each other. */
    void takeForThread() throws InterruptedException {
        if (missing.size() > 1) {
            missing.removeIf(this::reenterOnThread);
        }
        Group group = group();
        if (group != null) {
            receive(group, group.multiLock.lock(wait));
        }
        for (Duration left = wait; missing.peek() instanceof LeaseRequest.Lock request; left = left()) {
            DistributedLock lock = request.lockForThread(left);
            receiver.accept(new SharedLease(missing.remove(), lock.currentLease(), lock::unlock));
        }
        take();
    }

    /** Takes leases that any thread may release. */
    void take() throws InterruptedException {
        for (LeaseRequest request : missing) {
            if (request instanceof LeaseRequest.Lock lock && lock.isBlockedByCurrentThread()) {
                throw new IllegalMonitorStateException("Lock " + Text.quote(lock.name()) + " belongs to this thread,"
                        + " which cannot lend it to work that may outlast the transaction. Make both methods blocking,"
                        + " or both asynchronous.");
            }
        }
        // Not through futures: this may be a callback thread, which must not wait for another.
        Group group = group();
        if (group != null) {
            receive(group, group.multiLock.acquire(wait));
        }
        for (Duration left = wait; !missing.isEmpty(); left = left()) {
            LeaseRequest request = missing.remove();
            receiver.accept(new SharedLease(request, request.acquire(left), null));
        }
    }

    /** Like {@link #take()}, without blocking. The wait is withdrawn when {@code ended} completes. */
    CompletableFuture<Void> takeAsync(CompletableFuture<?> ended) {
        Group group = group();
        if (group != null) {
            return until(ended, group.multiLock.acquireAsync(wait)).thenAccept(parts -> receive(group, parts));
        }
        return takeNext(wait, ended);
    }

    private CompletableFuture<Void> takeNext(Duration left, CompletableFuture<?> ended) {
        LeaseRequest request = missing.poll();
        if (request == null) {
            return CompletableFuture.completedFuture(null);
        }
        return until(ended, request.acquireAsync(left)).thenCompose(lease -> {
            receiver.accept(new SharedLease(request, lease, null));
            return takeNext(left(), ended);
        });
    }

    private static <T> CompletableFuture<T> until(CompletableFuture<?> ended, CompletableFuture<T> request) {
        var unused = ended.thenRun(() -> request.cancel(false));
        return request;
    }

    private boolean reenterOnThread(LeaseRequest request) {
        DistributedLock lock = request.lock().ofThread();
        boolean held = lock instanceof ForLock own && own.reenter();
        if (held) {
            receiver.accept(new SharedLease(request, lock.currentLease(), lock::unlock));
        }
        return held;
    }

    /** Returns the missing locks as one, if there are several and the engine can take them together. */
    private @Nullable Group group() {
        if (missing.size() < 2) {
            return null;
        }
        List<ForLock> locks = new ArrayList<>();
        Map<String, LeaseRequest> byName = new HashMap<>();
        for (LeaseRequest request : missing) {
            DistributedLock lock = request.lock().ofThread();
            if (!(lock instanceof ForLock own)) {
                return null;
            }
            locks.add(own);
            byName.put(lock.name(), request);
        }
        return locks.remove(0)
                .togetherWith(locks)
                .map(all -> new Group(all, byName))
                .orElse(null);
    }

    private void receive(Group group, List<ForMultiLock.Part> parts) {
        missing.clear();
        for (ForMultiLock.Part part : parts) {
            LeaseRequest request =
                    Objects.requireNonNull(group.requests.get(part.lease().name()));
            receiver.accept(new SharedLease(request, part.lease(), part.unlock()));
        }
    }

    private Duration left() {
        return Duration.ofNanos(Math.max(0, wait.toNanos() - (System.nanoTime() - start)));
    }

    private record Group(ForMultiLock multiLock, Map<String, LeaseRequest> requests) {}
}
