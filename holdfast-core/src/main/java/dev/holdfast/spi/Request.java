package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/**
 * A request for a lock.
 *
 * @param id the same in every repeat, and then the id of the grant; no other request of any client has it
 * @param leaseMillis how long a grant lasts unless it is renewed
 * @param claimant to be recorded with the grant, for others to see
 * @param queue whether to keep a place if refused; if not, an earlier place is given up
 * @param ticket from the last refusal of this request, so that a place that lapsed is regained; zero at first
 * @param spareTokens how many further tokens the client could use for hand-offs among its own waiters
 * @param beside the id of the client's own exclusive grant; while that is held, this reader joins it past the queue
 * @param handOff present if the store may grant this request unasked while it waits; a store can ignore it
 */
public record Request(
        String name,
        String id,
        long leaseMillis,
        Claimant claimant,
        Share share,
        boolean queue,
        long ticket,
        int spareTokens,
        @Nullable String beside,
        @Nullable HandOff handOff) {

    /** Creates a first request with no extras. */
    public Request(String name, String id, long leaseMillis, Claimant claimant, Share share, boolean queue) {
        this(name, id, leaseMillis, claimant, share, queue, 0, 0, null, null);
    }

    /**
     * The terms of a grant that comes through {@link Store.Listener#granted}.
     *
     * @param attempt tells this repeat of the request from the others
     * @param spareTokens how many further tokens the client could use then
     */
    public record HandOff(long attempt, int spareTokens) {}
}
