package dev.holdfast.redis.store.topology;

import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.connection.Connector;
import dev.holdfast.redis.store.pipeline.RedisNode;
import dev.holdfast.redis.store.protocol.KeyLayout;
import dev.holdfast.redis.store.protocol.LockScript;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.Sharding;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** One address: a server, or a proxy before one or several. */
final class SingleServerTopology implements Topology, RedisNode.Observer {
    private static final int SAMPLES = 16;

    private final RedisNode node;
    private final boolean sharded;

    private volatile Runnable onFailover = () -> {};

    private SingleServerTopology(ServerAddress address, Connector connector, LockScript script) {
        this.node = RedisNode.master(address, connector, script, this);
        this.sharded = script.isSharded();
    }

    static SingleServerTopology open(Connector connector, KeyLayout keys) {
        RedisSettings settings = connector.settings();
        ServerAddress address = settings.seeds().get(0);
        StatefulRedisConnection<String, String> first;
        Sharding sharding;
        try {
            first = connector.connect(address).join();
            sharding = ShardingProbe.run(connector, first, keys);
        } catch (CompletionException e) {
            throw connector.failures(address).ofConnect(e);
        }
        SingleServerTopology server =
                new SingleServerTopology(address, connector, new LockScript(settings, keys, sharding));
        server.node.start(first);
        return server;
    }

    @Override
    public <T> CompletableFuture<T> submit(Operation<T> operation) {
        return node.submit(operation);
    }

    @Override
    public List<RedisNode> masters() {
        return List.of(node);
    }

    /** They are spread out, so that a node of a real cluster, which has only some, gives itself away. */
    @Override
    public List<Integer> sampleSlots(RedisNode master) {
        return IntStream.range(0, sharded ? SAMPLES : 0)
                .mapToObj(i -> i * (SlotHash.SLOT_COUNT - 1) / (SAMPLES - 1))
                .toList();
    }

    @Override
    public boolean isSharded() {
        return sharded;
    }

    @Override
    public ServerAddress nextPublisher() {
        return node.address();
    }

    @Override
    public void onFailover(Runnable task) {
        onFailover = task;
    }

    @Override
    public void reachedAnother(RedisNode node) {
        onFailover.run();
    }

    @Override
    public void close() {
        node.close();
    }
}
