package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.redis.topology.GroupScenario.take;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SlotMigration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The addresses that a cluster gives are not those in the URI. */
class ClusterAddressTest {

    @Test
    void aSeedsNameIsFollowedToAnotherClusterButNotDisturbedWithinOne() {
        try (RedisCluster before = RedisCluster.builder().masters(2).start();
                RedisCluster after = RedisCluster.builder().masters(1).start();
                NameService names = new NameService()) {
            names.answer(before.nodes().get(0).port());
            try (Holdfast client = names.connectToCluster()) {
                CompletableFuture<LeaseLoss> loss = MovingAddressTest.holdForLong(client);

                names.answer(before.nodes().get(1).port());
                int lookups = names.lookups();
                eventually(() -> assertThat(names.lookups()).isGreaterThan(lookups + 2));
                assertThat(loss).isNotDone();
                names.answer(after.nodes().get(0).port());

                assertThat(resultOf(loss).reason()).isEqualTo(LeaseLoss.Reason.GONE_FROM_STORE);
                eventually(() -> assertThat(before.clients()).isEmpty());
                eventually(() -> assertThat(after.nodes().get(0).strings("PUBSUB", "CHANNELS"))
                        .hasSize(1));
            }
        }
    }

    @Test
    void theSubscriptionLeavesANodeThatWasRemovedAndRunsOn() {
        try (RedisCluster cluster =
                RedisCluster.builder().masters(1).replicas(1).start()) {
            RedisServer master = cluster.masters().get(0);
            RedisServer removed = cluster.replicasOf(master).get(0);
            // Redis lists a replica once it has received something.
            master.command("SET", "x", "1");
            eventually(() -> Stream.of(master, removed)
                    .forEach(node -> assertThat(String.valueOf(node.command("CLUSTER", "SLOTS")))
                            .contains(", " + removed.port() + ",")));
            try (Holdfast client = Holdfast.connect("redis-cluster://" + removed)) {
                assertThat(removed.strings("PUBSUB", "CHANNELS")).hasSize(1);

                // What redis-cli --cluster del-node does.
                master.command("CLUSTER", "FORGET", String.valueOf(removed.command("CLUSTER", "MYID")));
                removed.command("CLUSTER", "RESET", "SOFT");

                eventually(
                        () -> assertThat(master.strings("PUBSUB", "CHANNELS")).hasSize(1));
                take(client).close();
            }
        }
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs a second loopback address")
    void aNodeThatIsAnnouncedByItsIpAddressMayShowTheCertificateOfTheHostInTheUri() {
        try (RedisCluster cluster = RedisCluster.builder()
                .masters(1)
                .tls()
                .nodeSettings("--bind", "127.0.0.1", "127.0.0.2", "--cluster-announce-ip", "127.0.0.2")
                .start()) {
            try (Holdfast client = Holdfast.connect(cluster.uri().replace("127.0.0.1", "localhost"))) {
                take(client).close();
            }
            GroupScenario.fails(cluster.uri(), ConfigurationException.class, "127.0.0.2", "cluster-announce-hostname");
            GroupScenario.fails(
                    cluster.uri().replace("127.0.0.1", "127.0.0.2"), ConfigurationException.class, "certificate");
        }
    }

    @Test
    void nodesThatAnnounceAQuestionMarkAreFoundByTheirIpAddresses() {
        try (RedisCluster cluster = RedisCluster.builder().masters(2).start();
                NameService names = new NameService()) {
            RedisServer seed = cluster.nodes().get(0);
            assumeFalse(seed.info("redis_version").startsWith("6."), "Redis 6 announces only IP addresses");
            cluster.commandOnAll("CONFIG", "SET", "cluster-preferred-endpoint-type", "hostname");
            assumeTrue(String.valueOf(seed.command("CLUSTER", "SLOTS")).contains("?"));
            names.answer(seed.port());
            String name = IntStream.range(0, 100)
                    .mapToObj(i -> "name" + i)
                    .filter(candidate -> !cluster.masterOf(candidate).equals(seed))
                    .findFirst()
                    .orElseThrow();

            try (Holdfast client = names.connectToCluster();
                    Lease lease = take(client, name)) {
                SlotMigration there = cluster.beginMigration(name);
                there.finish();
                SlotMigration back = cluster.beginMigration(name);
                back.moveAllKeys();
                lease.extend(ofSeconds(60));
                back.finish();
                lease.extend(ofSeconds(90));
            }
        }
    }
}
