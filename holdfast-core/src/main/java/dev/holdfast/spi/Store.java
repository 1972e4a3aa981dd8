package dev.holdfast.spi;

import dev.holdfast.ConfigurationException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * One client's link to the place where locks are kept. A name has holders and a queue, and a request is granted when its
 * {@link Share} fits beside the holders and everyone ahead of it.
 *
 * <p>No method blocks or throws, and every future completes within a few seconds, on any thread. A future that fails
 * with {@link ConfigurationException} will fail again. After any failure but {@link NotSentException} the operation may
 * have run, or may still run. A store never resends: the engine does, so every operation must be safe to repeat.
 */
public interface Store extends AutoCloseable {

    /**
     * How long a place in a queue outlives its last request, and so the most that dead waiters can delay a live one.
     */
    long PLACE_MILLIS = 1500;

    /** How long a notice outlives its last posting, at most. */
    long NOTICE_MILLIS = 3000;

    /** Returns the failure of a request that {@linkplain Share#disagreesWith disagrees} on a semaphore's size. */
    static ConfigurationException wrongSize(int asked, int inUse) {
        return new ConfigurationException(
                "this client gives the semaphore " + asked + " permits, but it is in use with " + inUse
                        + ". Give every client the same size, or use a new name for the new size.");
    }

    /** Returns the clock and the timers for this store's leases. */
    Scheduler scheduler();

    /** Grants the request, or refuses it and keeps its place. Repeating a granted request restarts its lease. */
    CompletableFuture<Answer> acquire(Request request);

    /** Lengthens a grant, and never shortens or re-creates one. False means that the store does not have it. */
    CompletableFuture<Boolean> renew(Renewal renewal);

    /**
     * Returns until when, on the {@link #scheduler()}'s clock, the store vouches for a grant that it has just made or
     * renewed. If that is sooner than was asked for, the engine counts on no more, and renews to make up the rest.
     */
    default long keptUntil(String id) {
        return Scheduler.NEVER;
    }

    /** Removes the grant or the place that has this id, and wakes those that now fit. True means it was a grant. */
    CompletableFuture<Boolean> release(String name, String id);

    /** Like {@link #release}, for someone else's grant. Its client is told, with token zero. */
    CompletableFuture<Boolean> revoke(String name, String id, String reason);

    /** Only tells the client of a grant, through {@link Listener#revoked}. True means that the grant is there. */
    CompletableFuture<Boolean> recall(String name, String id, long token, String reason);

    /** Finds up to {@code holders} of a name's holders, and the first {@code places} of its queue. */
    CompletableFuture<Occupancy> inspect(String name, int holders, int places);

    /** Finds one of a name's holders. */
    default CompletableFuture<Optional<Holder>> holder(String name) {
        return inspect(name, 1, 0).thenApply(found -> found.holders().stream().findFirst());
    }

    /**
     * Takes one short step in a search for the names that are held, and finds about {@code count} at most. It may find
     * none, repeat one, or find one that is free. A cursor that it did not give is an {@link IllegalArgumentException}.
     *
     * @param cursor empty at first
     */
    CompletableFuture<Names> names(String cursor, int count);

    /** Reads a name's mark: a number, from 0 to below 2^53, that outlives its grants. */
    CompletableFuture<OptionalLong> mark(String name);

    /**
     * Raises a name's mark to {@code value} unless it is higher, and keeps it for {@code keepMillis} from now. False
     * means that the exclusive grant with this id is gone, and nothing was changed.
     */
    CompletableFuture<Boolean> raiseMark(String name, String id, long value, long keepMillis);

    /** Replaces this client's notice, which is text that all clients can read. Empty text removes it. */
    CompletableFuture<Boolean> post(String notice);

    /** Reads the notices, by the ids of their clients. */
    CompletableFuture<Map<String, String>> notices();

    /** Looks for what would make the store unsafe for locks. It changes nothing. */
    default CompletableFuture<List<Finding>> examine() {
        return CompletableFuture.completedFuture(List.of());
    }

    /** Frees the connections and threads, in bounded time. It releases no grant. */
    @Override
    void close();

    /** What a store tells its client unasked. Any of it may be lost, late or repeated. Calls must not block. */
    interface Listener {

        /** This request may succeed now. */
        default void wake(String name, String id) {}

        /** Wake-ups may have been missed. */
        default void wakeAll() {}

        /** Grants may have been lost, as in a failover. A renewal now tells their holders sooner. */
        default void renewAll() {}

        /** Someone has ended the lease that has this token on this grant, or any lease on it if the token is zero. */
        default void revoked(String name, String id, long token, String reason) {}
    }
}
