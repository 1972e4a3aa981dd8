package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one host: which addresses it has had lately, and which of them to try first. All connections to it
 * share this, so that they end up at the same server.
 */
final class HostAddresses {
    /** A little less than a second, so that checks which come every 400 or 500 ms do not just miss it. */
    private static final long CHECK_NANOS = MILLISECONDS.toNanos(750);
    /** An address is given up when this many answers in a row lack it. */
    private static final int MISSES = 2;
    /** The same, for a name that answers with only some of its addresses at a time. */
    private static final int MISSES_IF_ROTATING = 10;

    private final BlockingLookups.Lookup<List<SocketAddress>> lookup;
    /** The number of the check that last saw each address. */
    private final Map<SocketAddress, Long> seenAt = new HashMap<>();

    private long checks;
    private long checkedAt = System.nanoTime();
    private @Nullable List<SocketAddress> checked;
    private boolean rotates;
    private @Nullable SocketAddress preferred;
    private @Nullable SocketAddress avoided;

    /** The name that its TLS certificate was last accepted for, if that is not its own. */
    volatile @Nullable String certifiedAs;

    HostAddresses(BlockingLookups.Lookup<List<SocketAddress>> lookup) {
        this.lookup = lookup;
    }

    /** Returns its addresses in the order in which to try them. */
    CompletableFuture<List<SocketAddress>> addresses() {
        return lookup.get().thenApply(this::inOrder);
    }

    synchronized void prefer(SocketAddress address) {
        preferred = address;
    }

    /** Has the next connection try all other addresses first. */
    synchronized void avoid(SocketAddress address) {
        avoided = address;
        preferred = address.equals(preferred) ? null : preferred;
    }

    /** Tells whether the name has ceased to lead to this address. Asking keeps the name looked up regularly. */
    synchronized boolean hasLeft(SocketAddress address) {
        long now = System.nanoTime();
        if (now - checkedAt >= CHECK_NANOS) {
            checkedAt = now;
            count(lookup.poll());
        }
        return checks - seenAt.getOrDefault(address, 0L) >= (rotates ? MISSES_IF_ROTATING : MISSES);
    }

    /** Each lookup makes a new list, so the same list again means that the name service has failed or is slow. */
    @SuppressWarnings("ReferenceEquality")
    private void count(@Nullable List<SocketAddress> answer) {
        if (answer == null || answer == checked) {
            return;
        }
        checked = answer;
        checks++;
        for (SocketAddress address : answer) {
            Long before = seenAt.put(address, checks);
            rotates |= before != null && before < checks - 1;
        }
        seenAt.values().removeIf(at -> checks - at > MISSES_IF_ROTATING);
    }

    private synchronized List<SocketAddress> inOrder(List<SocketAddress> answer) {
        answer.forEach(address -> seenAt.put(address, checks));
        List<SocketAddress> ordered = new ArrayList<>(answer);
        int first = ordered.indexOf(preferred);
        Collections.rotate(ordered, -(first >= 0 ? first : ordered.indexOf(avoided) + 1));
        return ordered;
    }
}
