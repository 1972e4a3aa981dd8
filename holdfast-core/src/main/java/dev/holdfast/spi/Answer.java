package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/** A store's answer to a {@link Request}. */
public sealed interface Answer {

    /**
     * The lock is the client's for the lease that it asked for.
     *
     * @param token positive, and greater than every token that the name has had, spare ones included
     * @param spareTokens how many tokens after {@code token} are reserved for this grant; at most as many as were asked
     *     for, and zero is always correct
     * @param othersWait true only if other clients are queued behind this grant; a hint, and false is always correct
     */
    record Granted(long token, int spareTokens, boolean othersWait, Validity validity) implements Answer {
        /** Creates one that lasts as long as was asked. */
        public Granted(long token, int spareTokens, boolean othersWait) {
            this(token, spareTokens, othersWait, Validity.AS_ASKED);
        }
    }

    /**
     * The lock is busy.
     *
     * @param holder any one of the holders; absent only while there is none, and the lock is kept for a waiter ahead
     * @param ticket what orders the request in the queue, and comes back in its repeats; zero if it keeps no place
     * @param retryMillis when to ask again if no wake-up comes; soon enough to keep the place
     */
    record Refused(@Nullable Holder holder, long ticket, long retryMillis) implements Answer {}
}
