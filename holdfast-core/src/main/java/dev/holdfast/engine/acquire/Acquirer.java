package dev.holdfast.engine.acquire;

import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.engine.acquire.Waiter.Outcome;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseFuture;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Claimant;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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

    /**
     * Blocks, and returns what {@code receiver} makes of the outcome, which is {@code Won} or {@code Busy}. If the grant
     * and an interrupt cross, the caller gets both.
     */
    public <T> T await(LeaseOwner.Kind kind, long wait, Function<Outcome, T> receiver) throws InterruptedException {
        throwIfInterrupted();
        @Nullable
        T result = new Waiter(this, claimant(), kind, wait, null)
                .<@Nullable T>await(
                        true,
                        outcome -> outcome instanceof Waiter.Won
                                        || !Thread.currentThread().isInterrupted()
                                ? receiver.apply(settled(outcome))
                                : null);
        if (result == null) {
            var unused = Thread.interrupted();
            throw new InterruptedException("Interrupted while waiting for lock " + Text.quote(name));
        }
        return result;
    }

    /** Like {@link #await}, but keeps the interrupt status. */
    public <T> T awaitUninterruptibly(LeaseOwner.Kind kind, long wait, Function<Outcome, T> receiver) {
        return new Waiter(this, claimant(), kind, wait, null).await(false, outcome -> receiver.apply(settled(outcome)));
    }

    /** Has {@code result} completed with a lease. Completing it in any other way withdraws the call. */
    public void async(long wait, LeaseFuture<Lease> result) {
        Waiter waiter = new Waiter(this, claimant(), LeaseOwner.Kind.ASYNC_HANDLE, wait, ended -> {
            if (ended.outcome() instanceof Waiter.Withdrawn) {
                ended.tellProbe();
            } else {
                context().callbacks.run(() -> deliver(ended, wait, result));
            }
        });
        context().retries.whenDone(result, () -> {
            waiter.withdraw();
            // At once, because the callback threads may all be busy.
            if (waiter.outcome() instanceof Waiter.Won won) {
                LeaseFuture.deliver(result, won.lease());
            }
        });
        waiter.start();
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

    private void deliver(Waiter waiter, long wait, LeaseFuture<Lease> result) {
        waiter.tellProbe();
        try {
            LeaseFuture.deliver(result, leaseOf(settled(waiter.outcome()), wait));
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
