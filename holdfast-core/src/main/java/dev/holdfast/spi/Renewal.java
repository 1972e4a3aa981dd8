package dev.holdfast.spi;

import org.jspecify.annotations.Nullable;

/**
 * A request to keep a grant for at least {@code leaseMillis} from now.
 *
 * @param successor who holds the grant, if that has changed since the store was last told
 */
public record Renewal(
        String name, String id, long leaseMillis, @Nullable Successor successor) {

    /** A holder that was handed the grant inside its client, {@code heldMillis} ago. */
    public record Successor(Claimant claimant, long token, long heldMillis) {}
}
