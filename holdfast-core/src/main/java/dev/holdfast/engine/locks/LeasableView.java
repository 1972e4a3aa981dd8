package dev.holdfast.engine.locks;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.AsyncBody;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The view of a name in which handles own the leases. {@link MultiLockView} keeps its calls, and waits in its own way. */
class LeasableView implements Leasable {
    final Acquirer acquirer;

    LeasableView(Acquirer acquirer) {
        this.acquirer = acquirer;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Lease acquire() throws InterruptedException {
        return await(Scheduler.NEVER);
    }

    @Override
    public Lease acquire(Duration wait) throws InterruptedException {
        return await(Limits.waitNanos(wait));
    }

    @Override
    public Optional<Lease> tryAcquire() {
        return leaseIfWon(acquirer.awaitUninterruptibly(LeaseOwner.Kind.HANDLE, 0));
    }

    @Override
    public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
        return awaitUnlessBusy(Limits.waitNanos(wait));
    }

    @Override
    public CompletableFuture<Lease> acquireAsync() {
        return async(Scheduler.NEVER);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration wait) {
        return async(Limits.waitNanos(wait));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body) {
        Limits.present("The body", body);
        return new AsyncBody<T>(body).start(acquireAsync(wait));
    }

    @Override
    public String toString() {
        return "Leasable[" + Text.quote(name()) + ", "
                + acquirer.settings().share().mode() + "]";
    }

    Lease await(long wait) throws InterruptedException {
        return acquirer.leaseOf(acquirer.await(LeaseOwner.Kind.HANDLE, wait), wait);
    }

    Optional<Lease> awaitUnlessBusy(long wait) throws InterruptedException {
        return leaseIfWon(acquirer.await(LeaseOwner.Kind.HANDLE, wait));
    }

    CompletableFuture<Lease> async(long wait) {
        return acquirer.async(wait);
    }

    private static Optional<Lease> leaseIfWon(Waiter.Outcome outcome) {
        return outcome instanceof Waiter.Won won ? Optional.of(won.lease()) : Optional.empty();
    }
}
