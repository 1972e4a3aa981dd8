package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.within;
import static dev.holdfast.redis.topology.GroupScenario.take;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a host name leads to changes while a client runs. */
class MovingAddressTest {
    @AutoClose
    private final RedisServer old = RedisServer.start();

    @AutoClose
    private final RedisServer next = RedisServer.start();

    @AutoClose
    private final NameService names = new NameService();

    @Test
    void theClientLeavesAServerThatItsNameHasLeftAndTellsItsHolders() {
        names.answer(old.port());
        try (Holdfast client = names.connect()) {
            CompletableFuture<LeaseLoss> loss = holdForLong(client);

            names.answer(next.port());

            assertThat(resultOf(loss).reason()).isEqualTo(LeaseLoss.Reason.GONE_FROM_STORE);
            awaitMoved();
        }
    }

    @Test
    void itLeavesEvenIfTheNewAddressIsOutOfReach() {
        names.answer(old.port());
        try (Holdfast client = names.connect()) {
            take(client);
            next.stop();

            names.answer(next.port());

            eventually(() -> assertThat(old.info("connected_clients")).isEqualTo("1"));
        }
    }

    @Test
    void aLeaseOutlivesAMoveToAnotherAddressOfTheSameServer() {
        try (FaultProxy before = FaultProxy.before(old);
                FaultProxy after = FaultProxy.before(old)) {
            names.answer(before.port());
            try (Holdfast client = names.connect();
                    Lease lease = take(client)) {
                names.answer(after.port());

                eventually(() -> assertThat(before.openConnections()).isZero());
                lease.extend(ofSeconds(60));
            }
        }
    }

    @Test
    void addressesThatRefuseOrAreSilentArePassedOver() {
        try (FaultProxy refusing = FaultProxy.before(old);
                FaultProxy silent = FaultProxy.before(old)) {
            refusing.refuse();
            silent.blackHole();
            names.answer(refusing.port(), silent.port(), old.port());

            try (Holdfast client = names.connect()) {
                take(client).close();
            }
        }
    }

    @Test
    void aNameThatAnswersWithARotatingSubsetMovesNobody() {
        try (FaultProxy a = FaultProxy.before(old);
                FaultProxy b = FaultProxy.before(old)) {
            names.answerEach(lookup -> List.of(lookup % 2 == 0 ? a.port() : b.port()));
            try (Holdfast client = names.connect();
                    Lease lease = take(client)) {
                int lookups = names.lookups();
                List<String> connections = GroupScenario.scriptConnections(old);

                eventually(() -> assertThat(names.lookups()).isGreaterThan(lookups + 3));

                lease.checkValid();
                assertThat(String.valueOf(old.command("CLIENT", "LIST"))).contains("id=" + connections.get(0) + " ");
            }
        }
    }

    @Test
    void aNameServiceThatFailsOrHangsKeepsNobodyFromReconnecting() {
        names.answer(old.port());
        CompletableFuture<List<Integer>> hanging = new CompletableFuture<>();
        try (Holdfast client = names.connect();
                Lease lease = take(client)) {
            try {
                names.answer();
                reconnects(lease);

                names.answerEach(lookup -> hanging.join());
                reconnects(lease);
            } finally {
                hanging.complete(List.of());
            }
        }
    }

    @Test
    void aServerThatHasLostItsMasterIsLeft() {
        names.answer(old.port());
        try (Holdfast client = names.connect();
                FaultProxy noMaster = FaultProxy.before(old)) {
            CompletableFuture<LeaseLoss> loss = holdForLong(client);
            names.answer(old.port(), next.port());
            noMaster.refuse();

            old.command("CONFIG", "SET", "replica-serve-stale-data", "no");
            old.command("REPLICAOF", "127.0.0.1", Integer.toString(noMaster.port()));
            if (old.info("redis_version").startsWith("6.")) {
                // Before Redis 7 such a server still answers PING, so it takes a real call to find out.
                var unused = catchThrowable(client.getLock("other")::isLocked);
            }

            assertThat(resultOf(loss).reason()).isEqualTo(LeaseLoss.Reason.GONE_FROM_STORE);
            awaitMoved();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"LOADING Redis is loading the dataset in memory", "MASTERDOWN Link with MASTER is down"})
    void aConnectionThatOnlyGivesThisErrorIsReplaced(String error) {
        AtomicBoolean failing = new AtomicBoolean();
        try (FaultProxy front =
                FaultProxy.translating(old.port(), reply -> failing.get() ? "-" + error + "\r\n" : reply)) {
            names.answer(front.port());
            try (Holdfast client = names.connect()) {
                CompletableFuture<LeaseLoss> loss = holdForLong(client);
                names.answer(front.port(), next.port());

                failing.set(true);

                assertThat(resultOf(loss).reason()).isEqualTo(LeaseLoss.Reason.GONE_FROM_STORE);
                awaitMoved();
            }
        }
    }

    @Test
    void theNameOfASentinelIsFollowed() {
        try (SentinelGroup before =
                        SentinelGroup.builder().sentinels(1).replicas(0).start();
                SentinelGroup after =
                        SentinelGroup.builder().sentinels(1).replicas(0).start()) {
            names.answer(before.sentinels().get(0).port());
            String uri = "redis-sentinel://" + NameService.HOST + "?sentinelMasterId=" + SentinelGroup.MASTER_NAME;
            try (Holdfast client = names.builder(uri).build()) {
                CompletableFuture<LeaseLoss> loss = holdForLong(client);

                names.answer(after.sentinels().get(0).port());

                assertThat(resultOf(loss).reason()).isEqualTo(LeaseLoss.Reason.GONE_FROM_STORE);
                eventually(() -> assertThat(before.sentinels().get(0).info("connected_clients"))
                        .isEqualTo("1"));
            }
        }
    }

    /** Takes a lease whose first regular renewal is far off, so that only a move can reveal its loss. */
    static CompletableFuture<LeaseLoss> holdForLong(Holdfast client) {
        CompletableFuture<LeaseLoss> loss = new CompletableFuture<>();
        LockOptions options = LockOptions.defaults().withLeaseTime(ofMinutes(10));
        resultOf(client.getMutex("held", options).acquireAsync()).onLost(loss::complete);
        return loss;
    }

    private void reconnects(Lease lease) {
        old.command("CLIENT", "KILL", "TYPE", "normal");
        within(
                ofSeconds(4),
                () -> assertThatCode(() -> lease.extend(ofSeconds(60))).doesNotThrowAnyException());
    }

    private void awaitMoved() {
        eventually(() -> {
            assertThat(next.strings("PUBSUB", "CHANNELS")).hasSize(1);
            assertThat(old.strings("PUBSUB", "CHANNELS")).isEmpty();
        });
    }
}
