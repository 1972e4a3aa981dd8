package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.testkit.redis.RedisCluster;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SlotMigration;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Routing, dead shards and migrating slots. */
class ClusterTest extends GroupScenario<RedisCluster> {
    private static final Duration LEASE = ofSeconds(3);

    @Override
    RedisCluster start() {
        return RedisCluster.start();
    }

    @Test
    void thousandsOfNamesSpreadOverTheShardsWithOneCounterASlot() {
        Holdfast a = clients.connect(
                builder -> builder.uri("redis-cluster://" + group.nodes().get(0)));
        List<String> names =
                IntStream.range(0, 3000).mapToObj(i -> "{" + i % 1000 + "}" + i).toList();
        group.commandOnAll("FLUSHALL");

        List<CompletableFuture<Lease>> requests =
                names.stream().map(name -> a.getMutex(name).acquireAsync()).toList();
        requests.stream().map(Waits::resultOf).toList().forEach(Lease::close);

        long slots = names.stream().mapToInt(SlotHash::getSlot).distinct().count();
        eventually(() -> assertThat(group.keys()).hasSize((int) slots));
        assertThat(group.nodes()).allMatch(node -> !node.keys().isEmpty());
        group.commandOnAll("FLUSHALL");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeadOrFrozenShardTouchesNoOther(boolean frozen) {
        RedisServer dead = group.masterOf(NAME);
        String other = IntStream.range(0, 100)
                .mapToObj(i -> "other" + i)
                .filter(name -> group.masterOf(name) != dead)
                .findFirst()
                .orElseThrow();
        // With that seed alone, it listens for wake-ups on the very node that fails.
        Holdfast a = clients.connect(
                builder -> builder.uri("redis-cluster://" + dead).leaseTime(LEASE));
        Lease lease = take(a, other);

        if (frozen) {
            dead.freeze();
        } else {
            dead.stop();
        }

        Holdfast late = with("timeout=600s", LEASE);
        CompletableFuture<Lease> waiter = queueUp(late.getMutex(other));
        assertThatThrownBy(a.getMutex(NAME)::tryAcquire).isInstanceOf(StoreUnavailableException.class);
        throughout(LEASE, lease::checkValid);
        awaitListenersAwayFrom(dead, 2);
        lease.close();
        resultOf(waiter).close();

        group.heal();
        take(late).close();
    }

    @Test
    void holdersKeepTheirLeasesAtEveryStageOfAMigrationAndWaitersCarryOn() {
        Holdfast a = clients.connect(builder -> builder.leaseTime(LEASE).renewalInterval(ofMillis(300)));
        // They share a slot, and so a call, though only some of them have moved.
        List<Lease> leases = Stream.of(NAME, "{" + NAME + "}b", "{" + NAME + "}c")
                .map(name -> take(a, name))
                .toList();
        CompletableFuture<Lease> waiter = queueUp(clients.connect().getMutex(NAME));

        SlotMigration migration = group.beginMigration(NAME);
        leases.forEach(GroupScenario::awaitRenewal);
        migration.moveKey(GroupFixture.lockKey(NAME));
        group.commandOnAll("SCRIPT", "FLUSH");
        throughout(LEASE, () -> leases.forEach(Lease::checkValid));
        assertThat(a.getMutex(NAME).holder()).isPresent();
        migration.moveAllKeys();
        leases.forEach(GroupScenario::awaitRenewal);
        migration.finish();
        leases.forEach(GroupScenario::awaitRenewal);

        assertThat(waiter).isNotDone();
        leases.forEach(Lease::close);
        try (Lease next = resultOf(waiter)) {
            assertThat(next.token()).isGreaterThan(leases.get(2).token());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void inAStuckMigrationAReleaseStillFreesTheLockAndAnAttemptSaysWhyItFails(boolean keyHasMoved) {
        Holdfast a = clients.connect();
        Lease lease = take(a);
        SlotMigration migration = group.beginMigration(NAME);
        try {
            if (keyHasMoved) {
                migration.moveKey(GroupFixture.lockKey(NAME));
            }

            lease.close();

            eventually(() -> assertThat(store.lockResidue()).isEmpty());
            assertThatThrownBy(a.getMutex(NAME)::tryAcquire)
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContaining("is migrating slot " + group.slotOf(NAME));
        } finally {
            migration.finish();
        }
        take(a).close();
    }

    @Test
    void sharedHoldersRenewReleaseAndAreRevokedInAStuckMigration() {
        Holdfast a = withLongLease();
        Lease first = resultOf(a.getSemaphore(NAME, 3).acquireAsync());
        Lease second = resultOf(withLongLease().getSemaphore(NAME, 3).acquireAsync());
        SlotMigration migration = group.beginMigration(NAME);
        try {
            awaitRenewal(first);
            first.close();
            eventually(() -> assertThat(a.admin().inspect(NAME).holders()).hasSize(1));
            migration.moveKey(GroupFixture.lockKey(NAME));
            awaitRenewal(second);
            Losses losses = Losses.of(second);

            assertThat(a.admin().forceRelease(NAME, "stuck")).isOne();

            losses.await(Reason.REVOKED);
            eventually(() -> assertThat(store.lockResidue()).isEmpty());
        } finally {
            migration.finish();
        }
    }

    @Test
    void aListingCoversEveryMaster() {
        Holdfast a = clients.connect();
        List<String> names =
                IntStream.range(0, 200).mapToObj(i -> "}listed" + i).toList();
        List<Lease> leases = names.stream().map(name -> a.getMutex(name).acquireAsync()).toList().stream()
                .map(Waits::resultOf)
                .toList();

        assertThat(ListingTest.listAll(a, 30)).containsExactlyInAnyOrderElementsOf(names);
        leases.forEach(Lease::close);
    }

    @Test
    void contendersExcludeEachOtherWhileTheirSlotMovesAround() {
        AtomicBoolean running = new AtomicBoolean(true);
        AtomicInteger inside = new AtomicInteger();
        AtomicLong lastToken = new AtomicLong();
        List<Caller<Boolean>> contenders = Stream.generate(
                        () -> clients.connect().getMutex(NAME))
                .limit(3)
                .map(mutex -> Caller.run(() -> {
                    while (running.get()) {
                        try (Lease lease = mutex.acquire()) {
                            assertThat(inside.incrementAndGet()).isOne();
                            assertThat(lease.token()).isGreaterThan(lastToken.getAndSet(lease.token()));
                            inside.decrementAndGet();
                        }
                    }
                }))
                .toList();

        try {
            for (int move = 0; move < 4; move++) {
                group.beginMigration(NAME).finish();
                long before = lastToken.get();
                eventually(() -> assertThat(lastToken).hasValueGreaterThan(before));
            }
        } finally {
            running.set(false);
        }
        contenders.forEach(Caller::result);
    }

    @Test
    void theWrongSchemeOrAScatteringPrefixIsNamed() {
        for (RedisServer node : group.nodes()) {
            fails(node.uri(), ConfigurationException.class, "Use redis-cluster://");
        }
        fails(group.uri() + "?prefix=a{b", ConfigurationException.class, "different slots");
        try (RedisServer single = RedisServer.start()) {
            fails("redis-cluster://" + single, ConfigurationException.class, "not part of a cluster", "Use redis://");
        }
    }

    @Test
    void aPrefixWithAHashTagKeepsAllLocksInOneSlot() {
        Holdfast a = with("prefix={app}:", LEASE);
        try (Lease one = take(a, "one");
                Lease two = take(a, "two")) {
            assertThat(group.masterOf("app").keys()).contains("{app}:lock:{one}", "{app}:lock:{two}");
        }
        eventually(() -> assertThat(store.lockResidue()).hasSize(1));
        group.commandOnAll("FLUSHALL");
    }
}
