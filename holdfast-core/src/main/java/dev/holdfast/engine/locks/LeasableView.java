package dev.holdfast.engine.locks;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.AsyncBody;
import dev.holdfast.engine.lease.LeaseFuture;
import dev.holdfast.engine.lease.LeaseHandle;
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
        return acquirer.awaitUninterruptibly(LeaseOwner.Kind.HANDLE, 0, LeasableView::leaseIfWon);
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
        long nanos = Limits.waitNanos(wait);
        CompletableFuture<T> result = new CompletableFuture<>();
        LeaseFuture<Lease> acquisition = new LeaseFuture<>();
        new AsyncBody<>(acquirer.context().retries, body, result).runAfter(acquisition);
        start(nanos, acquisition);
        return result;
    }

    @Override
    public String toString() {
        return "Leasable[" + Text.quote(name()) + ", "
                + acquirer.settings().share().mode() + "]";
    }

    Lease await(long wait) throws InterruptedException {
        return acquirer.await(
                LeaseOwner.Kind.HANDLE, wait, outcome -> LeaseHandle.taken(acquirer.leaseOf(outcome, wait)));
    }

    Optional<Lease> awaitUnlessBusy(long wait) throws InterruptedException {
        return acquirer.await(LeaseOwner.Kind.HANDLE, wait, LeasableView::leaseIfWon);
    }

    void start(long wait, LeaseFuture<Lease> result) {
        acquirer.async(wait, result);
    }

    private CompletableFuture<Lease> async(long wait) {
        LeaseFuture<Lease> result = new LeaseFuture<>();
        start(wait, result);
        return result;
    }

    private static Optional<Lease> leaseIfWon(Waiter.Outcome outcome) {
        return outcome instanceof Waiter.Won won ? Optional.of(LeaseHandle.taken(won.lease())) : Optional.empty();
    }
}
