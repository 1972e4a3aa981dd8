package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/**
 * A request to keep a grant for at least {@code leaseMillis} from now.
 *
 * @param successor who holds the grant for good, if it came with spare tokens and the store has not been told. The
 *     store then records this claimant and token for the grant, with no spare tokens. A store that never gives spare
 *     tokens can ignore it.
 */
public record Renewal(
        String name, String id, long leaseMillis, @Nullable Successor successor) {

    /** A holder that was handed the grant inside its client, {@code heldMillis} ago. */
    public record Successor(Claimant claimant, long token, long heldMillis) {}
}
