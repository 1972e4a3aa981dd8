package dev.holdfast.redis.store.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.redis.store.config.ServerAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the nodes of a cluster have answered lately, and so whose word can move a slot. A map of slots carries no epoch,
 * and a node that is cut off from the others goes on giving its old one. Only the I/O thread may use it.
 */
final class NodeHealth {
    private static final long TROUBLED_NANOS = SECONDS.toNanos(2);
    private static final long DOWN_NANOS = SECONDS.toNanos(30);

    private final Map<ServerAddress, Long> troubledAt = new HashMap<>();
    private final Map<ServerAddress, Long> downAt = new HashMap<>();

    void troubled(ServerAddress node, long now) {
        troubledAt.put(node, now);
    }

    /** Notes that a node has answered {@code CLUSTERDOWN}. */
    void down(ServerAddress node, long now) {
        downAt.put(node, now);
    }

    /** Forgets what is no longer recent. */
    void age(long now) {
        troubledAt.values().removeIf(at -> now - at > TROUBLED_NANOS);
        downAt.values().removeIf(at -> now - at > DOWN_NANOS);
    }

    /** Tells whether the map of {@code source} may take a slot from its owner, and give it to another or to none. */
    boolean mayMove(ServerAddress source, ServerAddress owner, @Nullable ServerAddress to) {
        return source.equals(owner)
                || (troubledAt.containsKey(owner) && !(source.equals(to) && downAt.containsKey(source)));
    }
}
