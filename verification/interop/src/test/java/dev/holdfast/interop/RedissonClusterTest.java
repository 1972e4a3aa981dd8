package dev.holdfast.interop;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SlotMigration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@SuppressWarnings("LockNotBeforeTry")
class RedissonClusterTest {
    private static RedisCluster cluster;
    private static RedissonClient redisson;

    @AutoClose
    private final Holdfast holdfast =
            Holdfast.builder().uri(cluster.uri() + "?interop=redisson").build();

    @BeforeAll
    static void start() {
        cluster = RedisCluster.start();
        Config config = new Config();
        config.useClusterServers()
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1)
                .addNodeAddress(cluster.nodes().get(0).uri());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void stop() {
        redisson.shutdown();
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"order:1", "订单 {7}", "a", "b"})
    void eachWaitsForTheOther(String name) {
        Lease lease = resultOf(holdfast.getMutex(name).acquireAsync());
        RLock theirs = redisson.getLock(name);
        assertThat(theirs.tryLock()).isFalse();
        CompletableFuture<Void> waiting = theirs.lockAsync(1).toCompletableFuture();
        awaitRedissonsListener(name);

        lease.close();

        // Unwoken, it would sleep for the rest of the 30 s lease.
        resultWithin(ofSeconds(10), waiting);
        CompletableFuture<Lease> ours = queueUp(holdfast.getMutex(name));
        resultOf(theirs.unlockAsync(1));
        resultOf(ours).close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a{b", "}x", "{}x"})
    void namesWithStrayBracesExcludeBothWays(String name) {
        RLock theirs = redisson.getLock(name);
        try (Lease lease = resultOf(holdfast.getMutex(name).acquireAsync())) {
            assertThat(theirs.tryLock()).isFalse();
        }
        eventually(() -> assertThat(theirs.tryLock()).isTrue());
        assertThat(holdfast.getMutex(name).tryAcquire()).isEmpty();
    }

    @Test
    void underContentionTheyExcludeEachOtherAndBothGetTurns() {
        AtomicInteger inside = new AtomicInteger();
        List<Caller<Boolean>> workers = Stream.<Lock>of(
                        holdfast.getLock("hot"),
                        holdfast.getLock("hot"),
                        redisson.getLock("hot"),
                        redisson.getLock("hot"))
                .map(lock -> Caller.run(() -> {
                    for (int i = 0; i < 100; i++) {
                        lock.lock();
                        try {
                            assertThat(inside.incrementAndGet()).isOne();
                            LockSupport.parkNanos(50_000);
                            inside.decrementAndGet();
                        } finally {
                            lock.unlock();
                        }
                    }
                }))
                .toList();

        workers.forEach(worker -> resultWithin(ofSeconds(90), worker.outcome()));
    }

    @Test
    void aHolderWhoseKeysAreOnTwoNodesRenewsBothAndReleasesBoth() {
        LockOptions brief = LockOptions.defaults().withLeaseTime(ofSeconds(2));
        Lease lease = resultOf(holdfast.getMutex("split", brief).acquireAsync());
        SlotMigration migration = cluster.beginMigration("split");
        try {
            migration.moveKey("split");

            throughout(ofSeconds(3), lease::checkValid);
            assertThat(migration.source().keys()).contains("holdfast:lock:{split}");
            assertThat(migration.target().keys()).contains("split");
            lease.close();

            within(ofSeconds(1), () -> assertThat(cluster.keys()).noneMatch(key -> key.contains("split")));
        } finally {
            migration.finish();
        }
    }

    private static void awaitRedissonsListener(String name) {
        RedisServer master = cluster.masterOf(name);
        String channels = master.info("redis_version").startsWith("6.") ? "CHANNELS" : "SHARDCHANNELS";
        eventually(() -> assertThat(master.strings("PUBSUB", channels, "redisson_lock__channel:*" + name + "*"))
                .isNotEmpty());
    }
}
