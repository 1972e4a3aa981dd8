package dev.holdfast.redis.topology;

import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.AbstractAddressResolver;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Promise;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A user's own resolver, in which one name leads to whichever loopback ports a test chooses. */
final class NameService extends AddressResolverGroup<InetSocketAddress> {
    static final String HOST = "redis.test";

    private final AtomicInteger lookups = new AtomicInteger();
    private final ClientResources resources =
            ClientResources.builder().addressResolverGroup(this).build();
    private final RedisClient client = RedisClient.create(resources);
    private final RedisClusterClient clusterClient = RedisClusterClient.create(resources, "redis://" + HOST);

    private volatile IntFunction<List<Integer>> ports = lookup -> List.of();

    /** With no port, the name is unknown. */
    void answer(int... answer) {
        answerEach(lookup -> IntStream.of(answer).boxed().toList());
    }

    void answerEach(IntFunction<List<Integer>> byNumberOfLookup) {
        ports = byNumberOfLookup;
    }

    int lookups() {
        return lookups.get();
    }

    Holdfast.Builder builder(String uri) {
        return HoldfastRedis.builder(client, RedisURI.create(uri));
    }

    Holdfast connect() {
        return builder("redis://" + HOST).build();
    }

    Holdfast connectToCluster() {
        return HoldfastRedis.builder(clusterClient, List.of(RedisURI.create("redis://" + HOST)))
                .build();
    }

    @Override
    public void close() {
        client.close();
        clusterClient.close();
        resources.shutdown().awaitUninterruptibly();
        super.close();
    }

    @Override
    protected AddressResolver<InetSocketAddress> newResolver(EventExecutor executor) {
        return new AbstractAddressResolver<>(executor, InetSocketAddress.class) {
            @Override
            protected boolean doIsResolved(InetSocketAddress address) {
                return !address.isUnresolved();
            }

            @Override
            protected void doResolve(InetSocketAddress name, Promise<InetSocketAddress> promise)
                    throws UnknownHostException {
                promise.setSuccess(find(name).get(0));
            }

            @Override
            protected void doResolveAll(InetSocketAddress name, Promise<List<InetSocketAddress>> promise)
                    throws UnknownHostException {
                promise.setSuccess(find(name));
            }
        };
    }

    private List<InetSocketAddress> find(InetSocketAddress name) throws UnknownHostException {
        List<Integer> found =
                name.getHostString().equals(HOST) ? ports.apply(lookups.incrementAndGet()) : List.of(name.getPort());
        if (found.isEmpty()) {
            throw new UnknownHostException(HOST);
        }
        return found.stream()
                .map(port -> new InetSocketAddress(NetUtil.LOCALHOST4, port))
                .toList();
    }
}
