package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/** A store's answer to a {@link Request}. */
public sealed interface Answer {

    /**
     * The lock is the client's for the lease that it asked for.
     *
     * @param spareTokens how many tokens after {@code token} are reserved for this grant; may be fewer than asked for
     * @param othersWait true only if other clients are queued behind this grant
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
     * @param holder absent while the lock is kept for a waiter further ahead
     * @param ticket the request's place in the queue
     * @param retryMillis when to ask again if no wake-up comes; soon enough to keep the place
     */
    record Refused(@Nullable Holder holder, long ticket, long retryMillis) implements Answer {}
}
