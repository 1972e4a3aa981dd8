package dev.holdfast.testkit.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.holdfast.testkit.process.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RedisGroupTest {

    /** Each of these mostly waits for its servers, so they all start at once. */
    @TestFactory
    List<DynamicTest> groups() {
        return List.of(
                started("Sentinel, stale replica", RedisGroupTest::sentinelsPromoteAReplicaThatMissedAWrite),
                started("Sentinel, lost master", RedisGroupTest::sentinelsReplaceAnIsolatedAndAKilledMaster),
                started("Cluster, slots and failover", RedisGroupTest::aClusterMovesASlotInStepsAndFailsOver),
                started("Cluster, isolated master", RedisGroupTest::aClusterReplacesAnIsolatedMaster));
    }

    private static DynamicTest started(String name, Runnable test) {
        return dynamicTest(name, CompletableFuture.runAsync(test, task -> Threads.start("group", task))::join);
    }

    /** A server's own connection looks like a client's until it has finished its handshake. */
    private static void assertNoClients(RedisGroup group) {
        await().untilAsserted(() -> assertThat(group.clients()).isEmpty());
    }

    private static void sentinelsPromoteAReplicaThatMissedAWrite() {
        try (SentinelGroup group = SentinelGroup.builder()
                .password("a b")
                .sentinelPassword("other")
                .tls()
                .start()) {
            assertThat(group.uri()).startsWith("rediss-sentinel://:a%20b@").contains("sentinelPassword=other");
            assertNoClients(group);
            RedisServer old = group.master();
            group.cutReplication();
            old.command("SET", "lost", "1");
            assertThat(group.failover()).isNotEqualTo(old).isEqualTo(group.master());
            group.heal();
            assertThat(group.keys()).isEmpty();
            assertThat(group.replicas()).containsExactly(old);
        }
    }

    private static void sentinelsReplaceAnIsolatedAndAKilledMaster() {
        try (SentinelGroup group = SentinelGroup.builder()
                .partitionable()
                .downAfter(Duration.ofSeconds(2))
                .start()) {
            group.heal();
            RedisServer old = group.master();
            group.isolate(old);
            group.awaitMasterOtherThan(old);
            assertThat(old.command("SET", "lost", "1")).isEqualTo("OK");
            group.heal();
            assertThat(group.awaitMasterOtherThan(group.killMaster())).isEqualTo(old);
            group.heal();
        }
    }

    private static void aClusterMovesASlotInStepsAndFailsOver() {
        try (RedisCluster cluster =
                RedisCluster.builder().replicas(1).password("secret").tls().start()) {
            RedisServer source = cluster.masterOf("{x}");
            source.command("MSET", "{x}a", "1", "{x}b", "2");
            SlotMigration migration = cluster.beginMigration("{x}");
            migration.moveKey("{x}a");
            assertThatThrownBy(() -> source.command("GET", "{x}a")).hasMessageContaining("ASK");
            assertThat(migration.keysLeft()).containsExactly("{x}b");
            migration.finish();
            assertThat(cluster.masterOf("{x}")).isEqualTo(migration.target());

            assertThat(cluster.failover("{x}")).isNotEqualTo(migration.target());
            cluster.heal();
            assertThat(cluster.keys()).containsExactly("{x}a", "{x}b");
            assertNoClients(cluster);
            cluster.awaitMasterOtherThan(cluster.killMasterOf("{x}"), "{x}");
            cluster.heal();
            cluster.cutReplication();
            cluster.masterOf("{x}").command("DEL", "{x}a");
            assertThat(cluster.takeOver("{x}").command("GET", "{x}a")).isEqualTo("1");
            cluster.heal();
        }
    }

    private static void aClusterReplacesAnIsolatedMaster() {
        try (RedisCluster cluster = RedisCluster.builder()
                .replicas(1)
                .partitionable()
                .downAfter(Duration.ofSeconds(2))
                .start()) {
            RedisServer old = cluster.masterOf("x");
            cluster.isolate(old);
            RedisServer next = cluster.awaitMasterOtherThan(old, "x");
            assertThat(cluster.masters()).contains(old, next);
            cluster.heal();
            assertThat(cluster.replicasOf(next)).containsExactly(old);
        }
    }
}
