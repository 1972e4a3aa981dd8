package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What hosted services do to one address. */
class HostingTest {

    @Test
    void twoDatabasesNeverHearEachOther() {
        try (RedisServer redis = RedisServer.start();
                Holdfast one = Holdfast.connect(redis.uri() + "/1");
                Holdfast two = Holdfast.connect(redis.uri() + "/2");
                Holdfast waitingInTwo = Holdfast.connect(redis.uri() + "/2")) {
            Lease inOne = GroupScenario.take(one, "x");
            Lease inTwo = GroupScenario.take(two, "x");
            CompletableFuture<Lease> waiter = queueUp(waitingInTwo.getMutex("x"));

            redis.command("CONFIG", "RESETSTAT");
            inOne.close();

            assertThat(String.valueOf(redis.command("INFO", "commandstats"))).doesNotContain("cmdstat_publish");
            assertThat(waitingInTwo.getMutex("x").tryAcquire()).isEmpty();
            inTwo.close();
            resultOf(waiter).close();
            assertThat(redis.keys()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"volatile-lru, 64mb, 1", "allkeys-lfu, 64mb, 1", "noeviction, 64mb, 0", "volatile-lru, 0, 0"})
    void aPolicyThatCanRemoveLocksIsWarnedOfOnce(String policy, String limit, int warnings) {
        try (SentinelGroup group = SentinelGroup.builder()
                        .sentinels(1)
                        .replicas(0)
                        .nodeSettings("--maxmemory-policy", policy, "--maxmemory", limit)
                        .start();
                Clients clients = new Clients(new GroupFixture(group))) {
            GroupScenario.take(clients.connect()).close();

            assertThat(clients.logged("WARN")).hasSize(warnings).allMatch(line -> line.contains(policy));
        }
    }

    @Test
    void atMaxmemoryRenewalAndReleaseStillWork() {
        try (RedisServer redis = RedisServer.start();
                Holdfast a = Holdfast.builder()
                        .uri(redis.uri())
                        .renewalInterval(ofMillis(200))
                        .build();
                Holdfast b = Holdfast.connect(redis.uri())) {
            Lease lease = GroupScenario.take(a, "x");
            CompletableFuture<Lease> waiter = queueUp(b.getMutex("x"));
            redis.command("CONFIG", "SET", "maxmemory", "1");
            redis.command("SCRIPT", "FLUSH");
            // Their requests share calls with the renewals.
            List<CompletableFuture<Lease>> refused = IntStream.range(0, 50)
                    .mapToObj(i -> a.getMutex("new" + i).acquireAsync())
                    .toList();

            GroupScenario.awaitRenewal(lease);
            GroupScenario.awaitRenewal(lease);
            lease.close();

            eventually(() -> assertThat(String.valueOf(redis.command("HVALS", GroupFixture.lockKey("x"))))
                    .doesNotContain(Long.toString(lease.token())));
            redis.command("CONFIG", "SET", "maxmemory", "0");
            resultOf(waiter).close();
            refused.forEach(request -> resultOf(request).close());
        }
    }

    /** Behind one address, only a new connection can lead to the master that has taken over. */
    @Test
    void aServerThatTurnsReadOnlyIsDialledAgainAndLosesNoLease() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy address = FaultProxy.before(redis);
                FaultProxy noMaster = FaultProxy.before(redis);
                Holdfast client = Holdfast.connect(address.uri())) {
            Lease lease = GroupScenario.take(client, "x");
            long connections = address.acceptedConnections();
            noMaster.refuse();
            redis.command("REPLICAOF", "127.0.0.1", Integer.toString(noMaster.port()));

            assertThatThrownBy(() -> lease.extend(ofSeconds(60))).isInstanceOf(StoreUnavailableException.class);
            redis.command("REPLICAOF", "NO", "ONE");

            eventually(() -> assertThatCode(() -> lease.extend(ofSeconds(60))).doesNotThrowAnyException());
            assertThat(address.acceptedConnections()).isGreaterThan(connections);
        }
    }

    @Test
    void aHostThatHasRemovedCommandsWorks() {
        List<String> settings = Stream.of("WAIT", "CONFIG", "SCRIPT", "SUBSCRIBE", "PUBLISH", "CLIENT", "HELLO")
                .flatMap(command -> Stream.of("--rename-command", command, ""))
                .toList();
        try (RedisServer redis = RedisServer.start(settings.toArray(String[]::new));
                Holdfast a = Holdfast.connect(redis.uri());
                Holdfast b = Holdfast.connect(redis.uri())) {
            Acl.exercise(a, b);
            GroupScenario.fails(redis.uri() + "?replicas=1", ConfigurationException.class, "refused WAIT");
        }
    }

    @Test
    void aShardingProxyIsDetectedAndEveryClientUsesTheSameCounters() {
        try (RedisCluster proxy = shardingProxy();
                Holdfast detected = Holdfast.connect(proxy.nodes().get(0).uri());
                Holdfast told = Holdfast.connect(proxy.nodes().get(0).uri() + "?sharded=true")) {
            Acl.exercise(detected, told);
            eventually(() -> assertThat(proxy.keys()).hasSize(2).allMatch(key -> key.startsWith("holdfast:token:{")));

            List<CompletableFuture<Lease>> burst = IntStream.range(0, 1000)
                    .mapToObj(i -> detected.getMutex("name" + i).acquireAsync())
                    .toList();

            burst.forEach(request -> resultOf(request).close());
            GroupScenario.fails(
                    proxy.nodes().get(0).uri() + "?sharded=false", ConfigurationException.class, "?sharded=true");
        }
    }

    /** A cluster node that has every slot never redirects, but refuses keys of two slots in one script. */
    private static RedisCluster shardingProxy() {
        return RedisCluster.builder().masters(1).start();
    }
}
