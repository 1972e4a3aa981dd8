package dev.holdfast.engine.acquire;

import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.engine.acquire.Waiter.Outcome;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Claimant;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** The three ways to wait for a lease on one name: interruptibly, uninterruptibly and without blocking. */
public record Acquirer(LocalLocks locks, String name, LeaseSettings settings) {
    public ClientContext context() {
        return locks.context;
    }

    public Acquirer on(LeaseSettings other) {
        return new Acquirer(locks, name, other);
    }

    /** Returns the way for the holder of a write lease to become a reader too. */
    public Acquirer beside(HeldLease write) {

        // Before the check, so that no release can come first and hand the grant to another writer.
        write.keepGrant();
        write.checkValid();
        return on(settings.joining(write.grant.id()));
    }

    /** Returns {@code Won} or {@code Busy}. If the grant and an interrupt cross, the caller gets both. */
    public Outcome await(LeaseOwner.Kind kind, long wait) throws InterruptedException {
        throwIfInterrupted();
        Waiter waiter = start(kind, wait);
        try {
            return settled(waiter.outcome.get());
        } catch (InterruptedException e) {
            waiter.withdraw();
            if (waiter.outcome.join() instanceof Waiter.Won won) {
                Thread.currentThread().interrupt();
                return won;
            }
            throw e;
        } catch (ExecutionException e) {
            throw new IllegalStateException("A wait ends with an outcome, never exceptionally", e);
        } finally {
            report(waiter);
        }
    }

    /** Returns {@code Won} or {@code Busy}, and keeps the interrupt status. */
    public Outcome awaitUninterruptibly(LeaseOwner.Kind kind, long wait) {
        Waiter waiter = start(kind, wait);
        try {
            return settled(waiter.outcome.join());
        } finally {
            report(waiter);
        }
    }

    public CompletableFuture<Lease> async(long wait) {
        Waiter waiter = enqueue(LeaseOwner.Kind.ASYNC_HANDLE, wait);
        CompletableFuture<Lease> result = new CompletableFuture<>();
        var unusedWithdrawal = result.whenComplete((received, failure) -> {
            waiter.withdraw();
            if (waiter.outcome.join() instanceof Waiter.Won won && won.lease() != received) {
                var unused = won.lease().startRelease();
            }
        });
        var unusedDelivery = waiter.outcome.thenAccept(outcome -> {
            if (outcome instanceof Waiter.Withdrawn) {
                report(waiter);
            } else {
                context().callbacks.run(() -> {
                    report(waiter);
                    deliver(outcome, wait, result);
                });
            }
        });
        return result;
    }

    /** Returns the lease of an outcome, or throws the time-out that it stands for. */
    public HeldLease leaseOf(Outcome outcome, long wait) {
        if (outcome instanceof Waiter.Won won) {
            return won.lease();
        }
        throw Errors.timeout(name, wait, outcome instanceof Waiter.Busy busy ? busy.holder() : null);
    }

    public Optional<LockHolder> holder() {
        return context()
                .queries
                .ask("inspect", name, attempt -> context().store.holder(name))
                .map(LockHolder.class::cast);
    }

    /** Describes the calling thread. */
    public Claimant claimant() {
        return context().claimant(settings.ownerId());
    }

    public void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted before waiting for lock " + Text.quote(name));
        }
    }

    private Waiter start(LeaseOwner.Kind kind, long wait) {
        Waiter waiter = enqueue(kind, wait);
        context().spinner.awaitBriefly(waiter.outcome);
        return waiter;
    }

    private Waiter enqueue(LeaseOwner.Kind kind, long wait) {
        Waiter waiter = new Waiter(this, claimant(), kind, wait);
        locks.enqueue(waiter);
        return waiter;
    }

    private void report(Waiter waiter) {
        Outcome outcome = context().probe == null ? null : waiter.outcome.getNow(null);
        if (outcome != null) {
            waiter.report(outcome, context().scheduler.now());
        }
    }

    private void deliver(Outcome outcome, long wait, CompletableFuture<Lease> result) {
        try {
            result.complete(leaseOf(settled(outcome), wait));
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    private static Outcome settled(Outcome outcome) {
        if (outcome instanceof Waiter.Failed failed) {
            throw Futures.asOwn(failed.error());
        }
        return outcome;
    }
}
