package dev.holdfast.spring.internal.lease;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The holds of one call, taken one after another within one wait. Whatever came of that, and at any moment of it, {@link
 * #release()} leaves nothing behind.
 */
public final class CallLeases {
    private final Queue<LeaseRequest> missing = new ArrayDeque<>();
    private final Duration wait;
    private final long start = System.nanoTime();

    private final List<SharedLease> holds = new ArrayList<>();
    private @Nullable CompletableFuture<Lease> pending;
    private boolean released;

    public CallLeases(Duration wait) {
        this.wait = wait;
    }

    /** Re-enters what the caller already holds, and notes the rest. */
    public void ask(List<LeaseRequest> requests, Collection<SharedLease> held) {
        for (LeaseRequest request : requests) {
            Optional<SharedLease> own = request instanceof LeaseRequest.Lock lock
                    ? held.stream().filter(hold -> hold.reenter(lock)).findFirst()
                    : Optional.empty();
            own.ifPresentOrElse(this::add, () -> missing.add(request));
        }
    }

    /** Takes locks as the thread's own, so that the method and {@code getLock} re-enter each other. */
    public void takeForThread() throws InterruptedException {
        for (Duration left = wait; missing.peek() instanceof LeaseRequest.Lock request; left = left()) {
            DistributedLock lock = request.lockForThread(left);
            add(new SharedLease(missing.remove().lock(), lock.currentLease(), lock));
        }
        take();
    }

    /** Takes leases that any thread may release. */
    public void take() throws InterruptedException {
        for (LeaseRequest request : missing) {
            if (request instanceof LeaseRequest.Lock lock && lock.isBlockedByCurrentThread()) {
                throw new IllegalMonitorStateException("Lock " + Text.quote(lock.name()) + " belongs to this thread,"
                        + " which cannot lend it to work that may outlast the transaction. Make both methods blocking,"
                        + " or both asynchronous.");
            }
        }
        // Not through futures: this may be a callback thread, which must not wait for another.
        for (Duration left = wait; !missing.isEmpty(); left = left()) {
            LeaseRequest request = missing.remove();
            add(new SharedLease(request.lock(), request.acquire(left), null));
        }
    }

    /** Like {@link #take()}, without blocking. The future fails with the cause itself. */
    public CompletableFuture<Void> takeAsync() {
        CompletableFuture<Void> taken = new CompletableFuture<>();
        takeNext(wait, taken);
        return taken;
    }

    /** Returns the holds, sorted by name. */
    public synchronized List<SharedLease> holds() {
        return holds.stream()
                .sorted(Comparator.comparing(hold -> hold.lease().name()))
                .toList();
    }

    public synchronized boolean isReleased() {
        return released;
    }

    /** Withdraws a request that waits, and lets go of the holds. A second call does nothing. */
    public CompletableFuture<Void> release() {
        return SharedLease.releaseAll(end());
    }

    /** Like {@link #release()}, for a caller that blocks. */
    public CompletableFuture<Void> releaseHere() {
        return SharedLease.releaseAll(end(), true);
    }

    private List<SharedLease> end() {
        List<SharedLease> own;
        CompletableFuture<Lease> waiting;
        synchronized (this) {
            released = true;
            own = List.copyOf(holds);
            holds.clear();
            waiting = pending;
        }
        if (waiting != null) {
            waiting.cancel(false);
        }
        return own;
    }

    private void takeNext(Duration left, CompletableFuture<Void> taken) {
        LeaseRequest request = missing.poll();
        if (request == null) {
            taken.complete(null);
            return;
        }
        CompletableFuture<Lease> granted;
        try {
            granted = request.acquireAsync(left);
        } catch (RuntimeException e) {
            granted = CompletableFuture.failedFuture(e);
        }
        if (!await(granted)) {
            granted.cancel(false);
        }
        var unused = granted.whenComplete((lease, failure) -> {
            if (failure != null) {
                taken.completeExceptionally(Futures.unwrap(failure));
            } else if (add(new SharedLease(request.lock(), lease, null))) {
                takeNext(left(), taken);
            } else {
                taken.cancel(false);
            }
        });
    }

    private synchronized boolean await(CompletableFuture<Lease> request) {
        pending = request;
        return !released;
    }

    /** Keeps a hold, or gives it back if it has crossed the release. */
    private boolean add(SharedLease hold) {
        synchronized (this) {
            if (!released) {
                return holds.add(hold);
            }
        }
        var unused = Failures.logged(hold.release(false));
        return false;
    }

    private Duration left() {
        return Duration.ofNanos(Math.max(0, wait.toNanos() - (System.nanoTime() - start)));
    }
}
