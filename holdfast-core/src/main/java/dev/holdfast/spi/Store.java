package dev.holdfast.spi;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One client's link to the place where locks are kept. A name has a holder and a queue, and a request is granted when
 * it fits and nobody is ahead of it.
 *
 * <p>No method blocks or throws, and every future completes within a few seconds, on any thread. A future that fails
 * with {@link dev.holdfast.ConfigurationException} will fail again. After any failure but {@link NotSentException} the
 * operation may have run, or may still run. A store never resends: the engine does, so every operation must be safe to
 * repeat.
 */
public interface Store extends AutoCloseable {

    /**
     * How long a place in a queue outlives its last request, and so the most that dead waiters can delay a live one.
     */
    long PLACE_MILLIS = 1500;

    /** Returns the clock and the timers for this store's leases. */
    Scheduler scheduler();

    /** Grants the request, or refuses it and keeps its place. Repeating a granted request restarts its lease. */
    CompletableFuture<Answer> acquire(Request request);

    /** Lengthens a grant, and never shortens or re-creates one. False means that the store does not have it. */
    CompletableFuture<Boolean> renew(Renewal renewal);

    /** Removes the grant or the place that has this id, and wakes the next in line. True means it was a grant. */
    CompletableFuture<Boolean> release(String name, String id);

    /** Removes the grant that has this id, tells its client and wakes the next in line. True means it was there. */
    CompletableFuture<Boolean> revoke(String name, String id);

    /** Finds who holds a name. */
    CompletableFuture<Optional<Holder>> holder(String name);

    /** Frees the connections and threads, in bounded time. It releases no grant. */
    @Override
    void close();

    /** What a store tells its client unasked. Any of it may be lost, late or repeated. Calls must not block. */
    interface Listener {

        /** A request for this name may succeed now. */
        default void wake(String name) {}

        /** Wake-ups may have been missed. */
        default void wakeAll() {}

        /** Someone removed the grant that has this id. */
        default void revoked(String name, String id) {}
    }
}
