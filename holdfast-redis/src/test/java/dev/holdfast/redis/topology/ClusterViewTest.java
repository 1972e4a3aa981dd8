package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which map of slots a client believes in. */
class ClusterViewTest {

    @Test
    void aStaleMapTakesNothingFromAMasterThatAnswersWell() {
        try (RedisCluster cluster =
                RedisCluster.builder().masters(3).replicas(0).start()) {
            List<RedisServer> masters = cluster.masters();
            RedisServer healthy = masters.get(0);
            RedisServer other = masters.get(1);
            RedisServer silent = masters.get(2);
            String onSilent = nameOn(cluster, silent);
            AtomicBoolean stale = new AtomicBoolean();
            AtomicInteger staleMaps = new AtomicInteger();
            try (FaultProxy seed = FaultProxy.translating(other.port(), reply -> {
                        if (!stale.get() || !reply.contains(portOf(healthy))) {
                            return reply;
                        }
                        staleMaps.incrementAndGet();
                        return reply.replace(portOf(healthy), portOf(other));
                    });
                    Holdfast holdfast = Holdfast.connect("redis-cluster://127.0.0.1:" + seed.port())) {
                Lease lease = GroupScenario.take(holdfast, nameOn(cluster, healthy));
                String connection = GroupScenario.scriptConnections(healthy).get(0);
                stale.set(true);

                // Trouble with any master has the client ask all members in turn.
                silent.freeze();
                CompletableFuture<Lease> waiter = holdfast.getMutex(onSilent).acquireAsync();
                eventually(() -> assertThat(staleMaps).hasValueGreaterThan(2));
                silent.thaw();

                assertThat(String.valueOf(healthy.command("CLIENT", "LIST", "ID", connection)))
                        .startsWith("id=" + connection);
                resultOf(waiter).close();
                lease.close();
            }
        }
    }

    private static String portOf(RedisServer node) {
        return ":" + node.port() + "\r\n";
    }

    private static String nameOn(RedisCluster cluster, RedisServer master) {
        return IntStream.range(0, 1000)
                .mapToObj(i -> "name" + i)
                .filter(name -> cluster.masterOf(name).equals(master))
                .findFirst()
                .orElseThrow();
    }
}
