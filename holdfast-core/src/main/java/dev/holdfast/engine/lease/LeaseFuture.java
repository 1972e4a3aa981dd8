package dev.holdfast.engine.lease;

import dev.holdfast.Lease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The future of an asynchronous acquisition, or one derived from it. It notes when a caller takes the lease out. */
public final class LeaseFuture<T> extends CompletableFuture<T> {
    /** Completes a future with a lease, or releases the lease if the caller has given up. It is safe to repeat. */
    public static void deliver(LeaseFuture<Lease> future, AbstractLease lease) {
        if (!future.isDone()) {
            future.complete(LeaseHandle.untaken(lease));
        }
        if (!(future.peek() instanceof LeaseHandle handle && handle.isFor(lease))) {
            var unused = lease.startRelease();
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        return taken(super.get());
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        return taken(super.get(timeout, unit));
    }

    @Override
    public T join() {
        return taken(super.join());
    }

    @Override
    public T getNow(T valueIfAbsent) {
        return taken(super.getNow(valueIfAbsent));
    }

    /** From JDK 19 on, this overrides the method of the same name. */
    @SuppressWarnings("MissingOverride")
    public T resultNow() {
        if (!isDone() || isCompletedExceptionally()) {
            throw new IllegalStateException(
                    isDone() ? "The task has failed or was cancelled" : "The task has not completed");
        }
        return join();
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new LeaseFuture<>();
    }

    private @Nullable T peek() {
        return isCompletedExceptionally() ? null : super.join();
    }

    private T taken(T value) {
        if (value instanceof LeaseHandle handle) {
            handle.take();
        }
        return value;
    }
}
