package dev.holdfast.engine;

import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.engine.Waiter.Outcome;
import dev.holdfast.engine.Waiter.Ownership;
import dev.holdfast.spi.Text;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** The three ways to wait for a lease on one name: interruptibly, uninterruptibly and without blocking. */
record Acquirer(Engine engine, String name, Terms terms) {

    Acquirer on(Terms other) {
        return new Acquirer(engine, name, other);
    }

    /** Returns the way for the holder of a write lease to become a reader too. */
    Acquirer beside(HeldLease write) {
        Grant grant = write.grant;
        // Before the check, so that no release can come first and hand the grant to another writer.
        grant.gate.post(() -> grant.turn = null);
        write.checkValid();
        return on(terms.joining(engine.idOf(grant.serial)));
    }

    /** Returns {@code Won} or {@code Busy}. If the grant and an interrupt cross, the caller gets both. */
    Outcome await(Ownership ownership, long wait) throws InterruptedException {
        throwIfInterrupted();
        Waiter waiter = start(ownership, wait);
        try {
            return settled(waiter.outcome.get());
        } catch (InterruptedException e) {
            engine.withdraw(waiter);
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
    Outcome awaitUninterruptibly(Ownership ownership, long wait) {
        Waiter waiter = start(ownership, wait);
        try {
            return settled(waiter.outcome.join());
        } finally {
            report(waiter);
        }
    }

    CompletableFuture<Lease> async(long wait) {
        Waiter waiter = engine.startWait(name, terms, Ownership.ASYNC_HANDLE, wait);
        CompletableFuture<Lease> result = new CompletableFuture<>();
        var unusedWithdrawal = result.whenComplete((received, failure) -> {
            engine.withdraw(waiter);
            if (waiter.outcome.join() instanceof Waiter.Won won && won.lease() != received) {
                var unused = won.lease().startRelease();
            }
        });
        var unusedDelivery = waiter.outcome.thenAccept(outcome -> {
            if (outcome instanceof Waiter.Withdrawn) {
                report(waiter);
            } else {
                engine.callbacks.run(() -> {
                    report(waiter);
                    deliver(outcome, wait, result);
                });
            }
        });
        return result;
    }

    /** Returns the lease of an outcome, or throws the time-out that it stands for. */
    HeldLease leaseOf(Outcome outcome, long wait) {
        if (outcome instanceof Waiter.Won won) {
            return won.lease();
        }
        throw Errors.timeout(name, wait, outcome instanceof Waiter.Busy busy ? busy.holder() : null);
    }

    Optional<LockHolder> holder() {
        return engine.queries
                .ask("inspect", name, attempt -> engine.store.holder(name))
                .map(LockHolder.class::cast);
    }

    void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("Interrupted before waiting for lock " + Text.quote(name));
        }
    }

    private Waiter start(Ownership ownership, long wait) {
        Waiter waiter = engine.startWait(name, terms, ownership, wait);
        engine.spinner.awaitBriefly(waiter.outcome);
        return waiter;
    }

    private void report(Waiter waiter) {
        Outcome outcome = engine.probe == null ? null : waiter.outcome.getNow(null);
        if (outcome != null) {
            waiter.report(outcome, engine.scheduler.now());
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
