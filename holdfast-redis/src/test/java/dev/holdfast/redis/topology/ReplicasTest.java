package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Confirmation by replicas, on one master with a replica that can be frozen. */
class ReplicasTest extends GroupScenario<SentinelGroup> {

    @Override
    SentinelGroup start() {
        return SentinelGroup.builder().sentinels(1).start();
    }

    @Test
    void everyGrantIsOnTheReplicaByTheTimeItsHolderHasIt() {
        RedisServer replica = group.replicas().get(0);
        List<Caller<Boolean>> loopers = Stream.generate(
                        () -> confirming(ofSeconds(30)).getLock(NAME))
                .limit(2)
                .map(lock -> Caller.run(() -> {
                    try (RedisConnection copy = replica.connect()) {
                        for (int i = 0; i < 50; i++) {
                            lock.lock();
                            try {
                                long reserved = Long.parseLong(String.valueOf(copy.command("GET", "holdfast:token")));
                                assertThat(reserved)
                                        .isGreaterThanOrEqualTo(
                                                lock.currentLease().token());
                            } finally {
                                lock.unlock();
                            }
                        }
                    }
                }))
                .toList();

        loopers.forEach(looper -> resultWithin(ofSeconds(90), looper.outcome()));
    }

    @Test
    void aReleaseHandsNothingOverWithoutTheReplica() {
        Lease lease = take(clients.connect());
        CompletableFuture<Lease> waiter = queueUp(confirming(ofSeconds(30)).getMutex(NAME));
        group.replicas().get(0).freeze();

        lease.close();

        throughout(ofMillis(1500), () -> assertThat(waiter).isNotDone());
        group.replicas().get(0).thaw();
        resultOf(waiter).close();
    }

    /** A release between two attempts could arrive late, and remove the grant after it was confirmed. */
    @Test
    void anUnconfirmedGrantIsNotReleasedWhileItIsStillAskedFor() {
        Mutex mutex = confirming(ofSeconds(30)).getMutex(NAME);
        RedisServer master = group.master();
        RedisServer replica = group.replicas().get(0);
        replica.freeze();
        CompletableFuture<Lease> waiter = mutex.acquireAsync();
        Runnable granted = () -> assertThat(master.keys()).contains(GroupFixture.lockKey(NAME));
        eventually(granted::run);

        throughout(ofMillis(1500), granted);

        assertThat(waiter).isNotDone();
        replica.thaw();
        resultOf(waiter).close();
    }

    @Test
    void anAttemptDoesNotOvertakeTheReleaseBeforeIt() {
        RedisServer master = group.master();
        try (FaultProxy proxy = FaultProxy.before(master);
                Holdfast client = Holdfast.connect(proxy.uri() + "?replicas=1")) {
            take(client).close();
            Lease lease = take(client);
            lease.extend(ofSeconds(60));
            // Only the connection for releases did not end on a WAIT. Without it, the release has to dial first.
            int open = proxy.openConnections();
            scriptConnections(master).forEach(id -> master.command("CLIENT", "KILL", "ID", id));
            eventually(() -> assertThat(proxy.openConnections()).isLessThan(open));
            proxy.addLatency(ofMillis(20));
            lease.extend(ofSeconds(60));

            var closing = lease.closeAsync();

            client.getMutex(NAME).tryAcquire().orElseThrow().close();
            resultOf(closing);
        }
    }

    @Test
    void aRenewalThatIsNotConfirmedDoesNotCountAndTheLogSaysWhy() {
        Lease lease = take(confirming(ofSeconds(2)));
        Losses losses = Losses.of(lease);

        group.replicas().get(0).freeze();

        losses.await(Reason.DEADLINE_PASSED);
        assertThat(clients.logged("Renewals do not count"))
                .singleElement()
                .asString()
                .contains("0 of the 1");
    }

    /** It leaves the expiry as it is, and from Redis 7.2 a WAIT after no write is answered at once. */
    @Test
    void aRenewalThatChangesNothingIsNotConfirmedByAnEarlierOne() {
        Lease lease = take(confirming(ofSeconds(30)));
        lease.extend(ofSeconds(500));
        group.replicas().get(0).freeze();

        assertThatThrownBy(() -> lease.extend(ofSeconds(50)))
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining("0 of the 1");
        lease.close();
    }

    @Test
    void stalledGrantsHoldUpNeitherRenewalsNorReleases() {
        Holdfast a = confirming(ofSeconds(9));
        Lease renewed = take(a, "renewed");
        Lease released = take(a, "released");
        RedisServer master = group.master();
        group.replicas().get(0).freeze();
        List<CompletableFuture<Lease>> stalled = IntStream.range(0, 300)
                .mapToObj(i -> a.getMutex("stalled" + i).acquireAsync())
                .toList();

        released.close();

        within(PROMPTLY, () -> assertThat(master.keys()).doesNotContain(GroupFixture.lockKey("released")));
        AtomicLong ttl = new AtomicLong(Long.MAX_VALUE);
        eventually(() -> {
            long now = master.integer("PTTL", GroupFixture.lockKey("renewed"));
            assertThat(now).isGreaterThan(ttl.getAndSet(now));
        });
        assertThat(stalled).noneMatch(CompletableFuture::isDone);
        group.replicas().get(0).thaw();
        awaitRenewal(renewed);
        stalled.stream().map(Waits::resultOf).toList().forEach(Lease::close);
        renewed.close();
    }

    @Test
    void askingForMoreReplicasThanThereAreSaysHowManyAnswered() {
        assertThatThrownBy(with("replicas=2", ofSeconds(30)).getLock(NAME)::tryLock)
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContainingAll("of the 2 required replicas", "?replicas=");
    }

    private Holdfast confirming(Duration lease) {
        return clients.connect(
                builder -> builder.uri(group.master().uri() + "?replicas=1").leaseTime(lease));
    }
}
