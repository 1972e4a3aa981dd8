package dev.holdfast.redis.store;

import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** One address: a server, or a proxy before one or several. */
final class SingleServer implements Topology, Node.Observer {
    private static final int SAMPLES = 16;

    private final Node node;
    private final boolean sharded;

    private volatile Runnable onFailover = () -> {};

    private SingleServer(Address address, Connector connector, Script script) {
        this.node = Node.master(address, connector, script, this);
        this.sharded = script.isSharded();
    }

    static SingleServer open(Connector connector, Keys keys) {
        RedisSettings settings = connector.settings();
        Address address = settings.seeds().get(0);
        StatefulRedisConnection<String, String> first;
        Sharding sharding;
        try {
            first = connector.connect(address).join();
            sharding = Sharding.of(connector, first, keys);
        } catch (CompletionException e) {
            throw connector.failures(address).ofConnect(e);
        }
        SingleServer server = new SingleServer(address, connector, new Script(settings, keys, sharding));
        server.node.start(first);
        return server;
    }

    @Override
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        return node.submit(operation);
    }

    @Override
    public List<Node> masters() {
        return List.of(node);
    }

    /** They are spread out, so that a node of a real cluster, which has only some, gives itself away. */
    @Override
    public List<Integer> sampleSlots(Node master) {
        return IntStream.range(0, sharded ? SAMPLES : 0)
                .mapToObj(i -> i * (SlotHash.SLOT_COUNT - 1) / (SAMPLES - 1))
                .toList();
    }

    @Override
    public boolean isSharded() {
        return sharded;
    }

    @Override
    public Address nextPublisher() {
        return node.address();
    }

    @Override
    public void onFailover(Runnable task) {
        onFailover = task;
    }

    @Override
    public void reachedAnother(Node node) {
        onFailover.run();
    }

    @Override
    public void close() {
        node.close();
    }
}
