package dev.holdfast.engine;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.Mutex;
import dev.holdfast.engine.Waiter.Ownership;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The view of a name in which a handle owns the lock. */
final class HandleMutex implements Mutex {
    private final Acquirer acquirer;

    HandleMutex(Acquirer acquirer) {
        this.acquirer = acquirer;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Lease acquire() throws InterruptedException {
        return acquire(Scheduler.NEVER);
    }

    @Override
    public Lease acquire(Duration wait) throws InterruptedException {
        return acquire(Limits.waitNanos(wait));
    }

    @Override
    public Optional<Lease> tryAcquire() {
        return leaseIfWon(acquirer.awaitUninterruptibly(Ownership.HANDLE, 0));
    }

    @Override
    public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
        return leaseIfWon(acquirer.await(Ownership.HANDLE, Limits.waitNanos(wait)));
    }

    @Override
    public CompletableFuture<Lease> acquireAsync() {
        return acquirer.async(Scheduler.NEVER);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration wait) {
        return acquirer.async(Limits.waitNanos(wait));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body) {
        Limits.present("The body", body);
        return new AsyncCall<T>(body).start(acquireAsync(wait));
    }

    @Override
    public Optional<LockHolder> holder() {
        return acquirer.holder();
    }

    @Override
    public Leasable ownedBy(String ownerId) {
        return new HandleMutex(acquirer.on(acquirer.terms().ownedBy(Limits.text("An owner id", ownerId))));
    }

    /** Finds the grant first and then removes it by its own id, so that a repeat cannot hit the owner's next lease. */
    @Override
    public boolean release(String ownerId) {
        Limits.text("An owner id", ownerId);
        Engine engine = acquirer.engine();
        Holder.Entry entry = engine.queries
                .ask("release", name(), attempt -> engine.store.holder(name()))
                .map(Holder::entry)
                .orElse(null);
        if (entry == null || !ownerId.equals(entry.claimant().ownerId())) {
            return false;
        }
        boolean released = engine.queries.ask(
                "release",
                name(),
                attempt -> engine.store.revoke(name(), entry.id()).thenApply(wasHeld -> wasHeld || attempt > 0));
        // If the lease is this client's own, it need not wait for the store's message.
        engine.revoked(name(), entry.id());
        return released;
    }

    @Override
    public String toString() {
        return "Mutex[" + Text.quote(name()) + "]";
    }

    private Lease acquire(long wait) throws InterruptedException {
        return acquirer.leaseOf(acquirer.await(Ownership.HANDLE, wait), wait);
    }

    private static Optional<Lease> leaseIfWon(Waiter.Outcome outcome) {
        return outcome instanceof Waiter.Won won ? Optional.of(won.lease()) : Optional.empty();
    }
}
