package dev.holdfast.spring;

import dev.holdfast.Lease;
import dev.holdfast.spi.Text;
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
final class Claim {
    private final Queue<Want> missing = new ArrayDeque<>();
    private final Duration wait;
    private final long start = System.nanoTime();

    private final List<Hold> holds = new ArrayList<>();
    private @Nullable CompletableFuture<Lease> pending;
    private boolean released;

    Claim(Duration wait) {
        this.wait = wait;
    }

    /** Re-enters what the caller already holds, and notes the rest. */
    void want(List<Want> wants, Collection<Hold> held) {
        for (Want want : wants) {
            Optional<Hold> own = want instanceof Want.Lock lock
                    ? held.stream().filter(hold -> hold.reenter(lock)).findFirst()
                    : Optional.empty();
            own.ifPresentOrElse(this::add, () -> missing.add(want));
        }
    }

    /** Takes locks as the thread's own, so that the method and {@code getLock} re-enter each other. */
    void takeForThread() throws InterruptedException {
        for (Duration left = wait; missing.peek() instanceof Want.Lock want; left = left()) {
            add(Hold.ofThread(missing.remove(), want.lockForThread(left)));
        }
        take();
    }

    /** Takes leases that any thread may release. */
    void take() throws InterruptedException {
        for (Want want : missing) {
            if (want instanceof Want.Lock lock && lock.isBlockedByCurrentThread()) {
                throw new IllegalMonitorStateException("Lock " + Text.quote(lock.name()) + " belongs to this thread,"
                        + " which cannot lend it to work that may outlast the transaction. Make both methods blocking,"
                        + " or both asynchronous.");
            }
        }
        // Not through futures: this may be a callback thread, which must not wait for another.
        for (Duration left = wait; !missing.isEmpty(); left = left()) {
            Want want = missing.remove();
            add(Hold.ofHandle(want, want.acquire(left)));
        }
    }

    /** Like {@link #take()}, without blocking. The future fails with the cause itself. */
    CompletableFuture<Void> takeAsync() {
        CompletableFuture<Void> taken = new CompletableFuture<>();
        takeNext(wait, taken);
        return taken;
    }

    /** Returns the holds, sorted by name. */
    synchronized List<Hold> holds() {
        return holds.stream()
                .sorted(Comparator.comparing(hold -> hold.lease().name()))
                .toList();
    }

    /** Returns the holds with one more user each, or none after the release. */
    synchronized List<Hold> retainHolds() {
        return holds().stream().filter(Hold::retain).toList();
    }

    synchronized boolean isReleased() {
        return released;
    }

    /** Withdraws a request that waits, and lets go of the holds. A second call does nothing. */
    CompletableFuture<Void> release() {
        return Hold.releaseAll(end());
    }

    /** Like {@link #release()}, for a caller that blocks. */
    CompletableFuture<Void> releaseHere() {
        return Hold.releaseAllHere(end());
    }

    private List<Hold> end() {
        List<Hold> own;
        CompletableFuture<Lease> request;
        synchronized (this) {
            released = true;
            own = List.copyOf(holds);
            holds.clear();
            request = pending;
        }
        if (request != null) {
            request.cancel(false);
        }
        return own;
    }

    private void takeNext(Duration left, CompletableFuture<Void> taken) {
        Want want = missing.poll();
        if (want == null) {
            taken.complete(null);
            return;
        }
        CompletableFuture<Lease> request;
        try {
            request = want.acquireAsync(left);
        } catch (RuntimeException e) {
            request = CompletableFuture.failedFuture(e);
        }
        if (!await(request)) {
            request.cancel(false);
        }
        var unused = request.whenComplete((lease, failure) -> {
            if (failure != null) {
                taken.completeExceptionally(Failures.unwrap(failure));
            } else if (add(Hold.ofHandle(want, lease))) {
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
    private boolean add(Hold hold) {
        synchronized (this) {
            if (!released) {
                return holds.add(hold);
            }
        }
        var unused = Failures.logged(hold.release());
        return false;
    }

    private Duration left() {
        return Duration.ofNanos(Math.max(0, wait.toNanos() - (System.nanoTime() - start)));
    }
}
