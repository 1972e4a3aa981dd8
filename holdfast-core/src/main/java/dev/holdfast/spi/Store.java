package dev.holdfast.spi;

import dev.holdfast.ConfigurationException;
import java.util.concurrent.CompletableFuture;

/**
 * One client's link to the place where locks are kept. A name has holders and a queue, and a request is granted when its
 * {@link Share} fits beside the holders and everyone ahead of it.
 *
 * <p>These four methods are enough for every lock and for elections. The other features need a store that also
 * implements {@link InspectableStore}, {@link RevocableStore}, {@link MarkStore}, {@link NoticeStore}, {@link
 * DelayedReleaseStore} or {@link DiagnosableStore}, and fail with a {@link ConfigurationException} that names the missing one.
 *
 * <p>No method blocks or throws, and every future completes within a few seconds, on any thread. A future that fails
 * with {@link ConfigurationException} will fail again. After any failure but {@link NotSentException} the operation may
 * have run, or may still run. A store never resends: the engine does, so every operation must be safe to repeat.
 *
 * <p>Each operation is atomic for its name, and methods are called from many threads at once. Completing a future or
 * calling the {@link Listener} may call the store again on the same thread, so do neither in the middle of a change. A
 * name is any text of up to 1,024 code points, and is compared exactly.
 */
public interface Store extends AutoCloseable {
    /**
     * Grants the request, or refuses it and keeps its place in the queue. Repeating a granted request gives the same
     * token and restarts its lease. A grant must lapse by itself when its lease has run out, and a place within two
     * seconds of its client's last sign of life, so that a dead client blocks nobody. A store with sessions may end both
     * with the session instead.
     *
     * <p>It fails with {@link Share#wrongSize} if the request {@linkplain Share#disagreesWith disagrees} with the others
     * on the size of a semaphore.
     */
    CompletableFuture<Answer> acquire(Request request);

    /** Lengthens a grant, and never shortens or re-creates one. A grant that is not there is {@link Validity#GONE}. */
    CompletableFuture<Validity> renew(Renewal renewal);

    /** Removes the grant or the place that has this id, and wakes those that now fit. True means it was a grant. */
    CompletableFuture<Boolean> release(String name, String id);

    /** Frees the connections and threads, in bounded time. It need not release any grant. */
    @Override
    void close();

    /** What a store tells its client unasked. Any of it may be lost, late or repeated. No call blocks. */
    interface Listener {
        /** This request may succeed now. A wake-up grants nothing: the engine repeats the request. */
        default void wake(String name, String id) {}

        /**
         * A release has passed the lock to this waiting request. The validity counts from the call that carried {@code
         * attempt}, and must end no later than the grant. A repeat of the request gets the same grant.
         */
        default void granted(String name, String id, long attempt, Answer.Granted grant) {
            wake(name, id);
        }

        /** Wake-ups may have been missed. */
        default void wakeAll() {}

        /** Grants may have been lost, as in a failover. A renewal now tells their holders sooner. */
        default void renewAll() {}

        /** Someone has ended the lease that has this token on this grant, or any lease on it if the token is zero. */
        default void revoked(String name, String id, long token, String reason) {}
    }
}
