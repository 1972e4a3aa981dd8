package dev.holdfast.spi;

/**
 * A request for a lock.
 *
 * @param id the same in every repeat, and then the id of the grant
 * @param queue whether to keep a place if refused; if not, an earlier place is given up
 * @param ticket from the last refusal of this request, so that a place that lapsed is regained; zero at first
 * @param spareTokens how many further tokens the client could use for hand-offs among its own waiters
 */
public record Request(
        String name, String id, long leaseMillis, Claimant claimant, boolean queue, long ticket, int spareTokens) {}
