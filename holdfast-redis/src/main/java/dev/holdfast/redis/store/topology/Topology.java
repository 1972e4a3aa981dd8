package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Knows which server has which lock, and keeps up as that changes. */
public interface Topology {

    /** Connects, and blocks until it knows the masters. */
    static Topology open(Connector connector, KeyLayout keys) {
        return switch (connector.settings().layout()) {
            case SINGLE -> SingleServerTopology.open(connector, keys);
            case SENTINEL -> SentinelTopology.open(connector, keys);
            case CLUSTER -> ClusterTopology.open(connector, keys);
        };
    }

    /** Sends an operation to the master that has its keys. */
    <T> CompletableFuture<T> submit(Operation<T> operation);

    /** Returns the masters, in a cluster in the order of their slots. */
    List<RedisNode> masters();

    /** Returns some slots that belong to this master, for a test call. */
    default List<Integer> sampleSlots(RedisNode master) {
        return List.of();
    }

    /** Tells whether one script call may touch only one slot. */
    boolean isSharded();

    /** Returns where to try next to subscribe to wake-ups. Only on the I/O thread. */
    ServerAddress nextPublisher();

    /** Tells whether wake-ups still reach a server that {@link #nextPublisher} once named. Only on the I/O thread. */
    default boolean isPublisher(ServerAddress server) {
        return server.equals(nextPublisher());
    }

    /** Sets what to run, on the I/O thread, when a master has been replaced. */
    void onFailover(Runnable task);

    /** Fails all that is under way. Only on the I/O thread. */
    void close();
}
