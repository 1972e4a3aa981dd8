package dev.holdfast.spring.internal.lease;

import dev.holdfast.util.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The holds of one call. Whatever came of taking them, and at any moment of it, {@link #release} leaves nothing behind. */
public final class CallLeases {
    private final LeaseTaker missing;
    private final boolean skips;
    private final CompletableFuture<Void> withdrawn = new CompletableFuture<>();
    private volatile List<LeaseRequest> requests = List.of();

    // Guarded by this.
    private final List<SharedLease> holds = new ArrayList<>();
    private boolean released;

    /** With {@code skips}, a busy lock is no failure. */
    public CallLeases(Duration wait, boolean skips) {
        this.missing = new LeaseTaker(wait, this::add);
        this.skips = skips;
    }

    /** Re-enters what the calls around this one hold or their transactions keep, and notes the rest. */
    public void ask(
            List<LeaseRequest> requests,
            @Nullable LeaseScope outer,
            Collection<SharedLease> kept,
            List<TransactionOutcome> transactions) {
        this.requests = requests;
        for (LeaseRequest request : requests) {
            request.calledIn(transactions);
            if (!reenter(request, LeaseScope.holdsOf(outer), true) && !reenter(request, kept, false)) {
                missing.add(request);
            }
        }
    }

    /** Returns what the caller gets for this failure to acquire, or null for a skip. An outage is never one. */
    public @Nullable Throwable unlessSkipped(Throwable failure) {
        return skips && !requests.isEmpty() ? requests.get(0).unlessSkipped(failure) : failure;
    }

    /** Takes the rest as the thread's own locks, or as leases that any thread may release. */
    public void take(boolean forThread) throws InterruptedException {
        if (forThread) {
            missing.takeForThread();
        } else {
            missing.take();
        }
    }

    /** Takes the rest without blocking. */
    public CompletableFuture<Void> takeAsync() {
        return missing.takeAsync(withdrawn);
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
        synchronized (this) {
            if (released) {
                return failure == null
                        ? CompletableFuture.completedFuture(null)
                        : CompletableFuture.failedFuture(failure);
            }
            released = true;
            own = List.copyOf(holds);
            holds.clear();
        }
        withdrawn.complete(null);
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
                add(hold);
                return true;
            }
        }
        return false;
    }

    /** Keeps a hold, or gives it back if it has crossed the release. */
    private void add(SharedLease hold) {
        synchronized (this) {
            if (!released) {
                holds.add(hold);
                return;
            }
        }
        var unused = Failures.logged(hold.release(false));
    }
}
