package dev.holdfast;

import dev.holdfast.util.Limits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something that is owned by a {@link Lease} rather than by a thread. It is not reentrant, and any thread may close
 * the lease.
 *
 * <p>A timed call ends within its wait plus one second; a wait of zero or less makes one attempt. An untimed call rides
 * out an outage up to the client's limit. Every method fails with {@link StoreUnavailableException} when the store did
 * not answer, with {@link ConfigurationException} when it refuses this client's commands, and with {@link
 * IllegalStateException} when the client is closed. A call that fails, is interrupted or is cancelled leaves nothing
 * held. If an interrupt and the grant cross, the call returns the lease with the interrupt status set.
 *
 * <p>A thread that holds a {@link DistributedLock} while it blocks here may get a {@link DeadlockException}, if its
 * client {@linkplain Holdfast.Builder#breakDeadlocks breaks deadlocks}.
 */
public interface Leasable {

    /** Returns the name under which leases are granted. */
    String name();

    /** Waits until a lease is granted. */
    Lease acquire() throws InterruptedException;

    /**
     * Waits up to {@code wait} for a lease.
     *
     * @throws LockTimeoutException if it is still busy; the exception tells who holds it
     */
    Lease acquire(Duration wait) throws InterruptedException;

    /** Takes a lease if that needs no waiting, whatever the interrupt status. Empty means busy. */
    Optional<Lease> tryAcquire();

    /** Waits up to {@code wait} for a lease. Empty means busy. */
    Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

    /**
     * Waits for a lease without blocking. Cancelling the returned future, or completing it as {@code orTimeout} does,
     * withdraws the request; cancelling a stage derived from it does not. It completes on one of the client's few
     * callback threads, so move long work to an executor of your own.
     */
    CompletableFuture<Lease> acquireAsync();

    /** Like {@link #acquireAsync()}, but fails with {@link LockTimeoutException} if still busy after {@code wait}. */
    CompletableFuture<Lease> acquireAsync(Duration wait);

    /**
     * Runs {@code body} under a lease, releases it and returns the result. If the body throws, its exception stays
     * primary and a loss is attached as suppressed.
     *
     * @throws E what the body threw
     * @throws LockTimeoutException if it is still busy after {@code wait}; the body has not run
     * @throws LeaseLostException if the lease was lost before the body ended
     */
    default <T extends @Nullable Object, E extends Exception> T call(Duration wait, Body<T, E> body)
            throws E, InterruptedException {
        Limits.present("The body", body);
        try (Lease lease = acquire(wait)) {
            return body.call(lease);
        }
    }

    /** Like {@link #call}, for a body with no result. */
    default <E extends Exception> void run(Duration wait, Action<E> body) throws E, InterruptedException {
        Limits.present("The body", body);
        try (Lease lease = acquire(wait)) {
            body.run(lease);
        }
    }

    /**
     * Like {@link #call}, without blocking: the lease is held until the stage that {@code body} returns has completed.
     * The body starts on a callback thread, or on this one if the lease is there at once. The future fails with whatever
     * {@code call} would throw.
     *
     * <p>Cancelling the returned future withdraws a request that still waits. Once the body has started, the lease
     * stays held until its stage completes, because the work may still be running.
     */
    <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body);

    /** Work that runs under a lease and has a result. */
    @FunctionalInterface
    interface Body<T extends @Nullable Object, E extends Exception> {
        /** Does the work. */
        T call(Lease lease) throws E;
    }

    /** Work that runs under a lease. */
    @FunctionalInterface
    interface Action<E extends Exception> {
        /** Does the work. */
        void run(Lease lease) throws E;
    }
}
