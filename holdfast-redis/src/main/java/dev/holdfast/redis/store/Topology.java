package dev.holdfast.redis.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Knows which server has which lock, and keeps up as that changes. */
interface Topology {

    /** Connects, and blocks until it knows the masters. */
    static Topology open(Connector connector, Keys keys) {
        return switch (connector.settings().layout()) {
            case SINGLE -> SingleServer.open(connector, keys);
            case SENTINEL -> Sentinels.open(connector, keys);
            case CLUSTER -> Cluster.open(connector, keys);
        };
    }

    /** Sends an operation to the master that has its keys. */
    <T> CompletableFuture<T> submit(Operation<T> operation);

    /** Returns the masters, in a cluster in the order of their slots. */
    List<Node> masters();

    /** Returns some slots that belong to this master, for a test call. */
    default List<Integer> sampleSlots(Node master) {
        return List.of();
    }

    /** Tells whether one script call may touch only one slot. */
    boolean isSharded();

    /** Returns where to try next to subscribe to wake-ups. Only on the I/O thread. */
    Address nextPublisher();

    /** Tells whether wake-ups still reach a server that {@link #nextPublisher} once named. Only on the I/O thread. */
    default boolean isPublisher(Address server) {
        return server.equals(nextPublisher());
    }

    /** Sets what to run, on the I/O thread, when a master has been replaced. */
    void onFailover(Runnable task);

    /** Fails all that is under way. Only on the I/O thread. */
    void close();
}
