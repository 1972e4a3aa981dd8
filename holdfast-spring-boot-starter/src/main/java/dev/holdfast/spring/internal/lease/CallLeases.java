package dev.holdfast.spring.internal.lease;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The holds of one call, taken one after another within one wait. Whatever came of that, and at any moment of it, {@link
 * #release} leaves nothing behind.
 */
public final class CallLeases {
    private final Queue<LeaseRequest> missing = new ArrayDeque<>();
    private final Duration wait;
    private final boolean skips;
    private volatile List<LeaseRequest> requests = List.of();
    private final long start = System.nanoTime();

    private final List<SharedLease> holds = new ArrayList<>();
    private @Nullable CompletableFuture<Lease> pending;
    private boolean released;

    /** With {@code skips}, a busy lock is no failure. */
    public CallLeases(Duration wait, boolean skips) {
        this.wait = wait;
        this.skips = skips;
    }

    /** Re-enters what the calls around this one hold or their transactions keep, and notes the rest. */
    public void ask(List<LeaseRequest> requests, @Nullable LeaseScope outer, Collection<SharedLease> kept) {
        this.requests = requests;
        for (LeaseRequest request : requests) {
            if (!reenter(request, LeaseScope.holdsOf(outer), true) && !reenter(request, kept, false)) {
                missing.add(request);
            }
        }
    }

    /** Returns what the caller gets for this failure to acquire, or null for a skip. An outage is never one. */
    public @Nullable Throwable unlessSkipped(Throwable failure) {
        return skips && failure instanceof LockTimeoutException busy && !requests.isEmpty()
                ? requests.get(0).insteadOfSkipping(busy)
                : failure;
    }

    /** Takes locks as the thread's own, so that the method and {@code getLock} re-enter each other. */
    public void takeForThread() throws InterruptedException {
        for (Duration left = wait; missing.peek() instanceof LeaseRequest.Lock request; left = left()) {
            DistributedLock lock = request.lockForThread(left);
            add(new SharedLease(missing.remove(), lock.currentLease(), lock));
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
            add(new SharedLease(request, request.acquire(left), null));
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

    /**
     * Ends the call: withdraws a request that waits, and lets go of the holds. The result fails with the call's failure,
     * or else with that of the release. With {@code here}, the release is made on this thread. A second call does nothing.
     */
    public CompletableFuture<Void> release(@Nullable Throwable failure, boolean here) {
        List<SharedLease> own;
        CompletableFuture<Lease> waiting;
        synchronized (this) {
            if (released) {
                return failure == null
                        ? CompletableFuture.completedFuture(null)
                        : CompletableFuture.failedFuture(failure);
            }
            released = true;
            own = List.copyOf(holds);
            holds.clear();
            waiting = pending;
        }
        if (waiting != null) {
            waiting.cancel(false);
        }
        // At once, since the retry of a cancelled call does not wait for the release.
        requests.forEach(request -> request.ended(!own.isEmpty(), failure));
        CompletableFuture<Void> ended = new CompletableFuture<>();
        var unused = SharedLease.releaseAll(own, here).whenComplete((nothing, ofRelease) -> {
            if (failure != null) {
                ended.completeExceptionally(Failures.primary(failure, ofRelease));
            } else if (ofRelease != null) {
                requests.forEach(request -> request.ended(true, Futures.unwrap(ofRelease)));
                ended.completeExceptionally(Futures.unwrap(ofRelease));
            } else {
                ended.complete(null);
            }
        });
        return ended;
    }

    /** Ends a call whose caller has gone. */
    public void cancel() {
        var unused = release(new CancellationException("The call was cancelled"), false)
                .whenComplete((nothing, cancelled) ->
                        Stream.of(cancelled.getSuppressed()).forEach(Failures::log));
    }

    private boolean reenter(LeaseRequest request, Collection<SharedLease> held, boolean ofEnclosingCall) {
        for (SharedLease hold : held) {
            if (request.mayReenter(hold.request, ofEnclosingCall) && hold.reenter(request.lock())) {
                var unused = add(hold);
                return true;
            }
        }
        return false;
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
            } else if (add(new SharedLease(request, lease, null))) {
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
