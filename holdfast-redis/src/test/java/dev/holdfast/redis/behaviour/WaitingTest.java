package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waits end on time and for the true reason, whatever happens to messages, to Redis or to other waiters. */
class WaitingTest extends Scenario {

    @Test
    void aReleaseBetweenTheAttemptAndTheWaitIsNotMissed() {
        Lease held = take(direct);
        Mutex b = proxied().getMutex(NAME);
        proxy.holdReplies();
        CompletableFuture<Lease> request = b.acquireAsync();
        eventually(() -> assertThat(queuedClients()).isOne());

        // The refusal is still on its way.
        held.close();
        proxy.releaseReplies();
        resultWithin(PROMPTLY, request).close();
    }

    @Test
    void aLostMessageCostsAtMostTwoSeconds() {
        Lease held = take(direct);
        CompletableFuture<Lease> request = queueUp(proxied().getMutex(NAME));
        proxy.dropMessages();

        held.close();
        resultWithin(PROMPTLY, request).close();
        eventually(() -> assertThat(proxy.droppedMessages()).isPositive());
    }

    @Test
    void aWaiterWhoseConnectionsAreCutAcquiresAndSubscribesAgain() {
        Lease held = take(direct);
        CompletableFuture<Lease> request = queueUp(proxied().getMutex(NAME));
        List<String> channels = redis.strings("PUBSUB", "CHANNELS");
        proxy.cutConnections(Cut.RESET);

        held.close();
        resultWithin(PROMPTLY, request).close();
        eventually(() -> assertThat(redis.strings("PUBSUB", "CHANNELS")).hasSameElementsAs(channels));
    }

    @Test
    void aSubscriptionThatFallsSilentIsReplacedThoughTheClientIsIdle() {
        proxied();
        long subscriptions = proxy.requests("SUBSCRIBE");

        proxy.silenceOpenConnections();

        eventually(() -> assertThat(proxy.requests("SUBSCRIBE")).isGreaterThan(subscriptions));
    }

    @ParameterizedTest
    @EnumSource
    void aTimedTryDuringAnOutageEndsOnTimeAsUnreachable(Outage outage) {
        DistributedLock lock = proxied().getLock(NAME);
        outage.during(redis, () -> {
            Stopwatch watch = new Stopwatch();
            assertThatThrownBy(() -> lock.tryLock(200, MILLISECONDS))
                    .isInstanceOf(StoreUnavailableException.class)
                    .hasMessageContainingAll(NAME, "unreachable");
            assertThat(watch.elapsed()).isLessThanOrEqualTo(ofMillis(1200));
        });
    }

    @Test
    void aTimedTryThatSawTheLockBusyBeforeRedisWentSilentEndsAsUnreachable() {
        try (Lease held = take(direct)) {
            Mutex b = proxied().getMutex(NAME);
            Stopwatch watch = new Stopwatch();
            CompletableFuture<Lease> request = b.acquireAsync(ofSeconds(1));
            awaitPlace(b);
            proxy.blackHole();

            assertThat(failureOf(request)).isInstanceOf(StoreUnavailableException.class);
            assertThat(watch.elapsed()).isBetween(ofSeconds(1), ofSeconds(2));
        }
    }

    @Test
    void anUntimedWaitRidesOutAnOutageUpToItsLimit() {
        Mutex patient = proxied().getMutex(NAME);
        Mutex impatient = clients.connect(builder -> builder.uri(proxy.uri()).outageLimit(ofSeconds(1)))
                .getMutex(NAME);
        proxy.refuse();
        CompletableFuture<Lease> request = patient.acquireAsync();

        Stopwatch watch = new Stopwatch();
        assertThat(failureOf(impatient.acquireAsync())).isInstanceOf(StoreUnavailableException.class);
        assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofSeconds(1));
        assertThat(request).isNotDone();

        proxy.heal();
        resultWithin(PROMPTLY, request).close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"killed", "frozen"})
    void aDeadFirstWaiterDelaysTheNextByAtMostTwoSeconds(String fate) {
        Lease held = take(direct);
        Mutex c = proxied().getMutex(NAME);
        try (ChildJvm b = startProcess(ofSeconds(30))) {
            eventually(() -> assertThat(queuedClients()).isOne());
            CompletableFuture<Lease> next = queueUp(c);
            if (fate.equals("killed")) {
                b.kill();
            } else {
                b.freeze();
            }
            assertThat(queuedClients()).isEqualTo(2);

            Stopwatch watch = new Stopwatch();
            held.close();
            resultWithin(watch.leftOf(PROMPTLY), next).close();
        }
    }

    @Test
    void liveWaitersKeepTheirOrderForTenLeasesWhileAThousandTimedWaitsGiveUp() {
        Duration leaseTime = ofSeconds(1);
        List<Mutex> mutexes = Stream.generate(() ->
                        clients.connect(builder -> builder.leaseTime(leaseTime)).getMutex(NAME))
                .limit(6)
                .toList();
        Lease held = mutexes.get(0).tryAcquire().orElseThrow();
        List<CompletableFuture<Long>> tokens = mutexes.subList(1, 4).stream()
                .map(mutex -> queueUp(mutex).thenApply(lease -> {
                    lease.close();
                    return lease.token();
                }))
                .toList();

        // Two of these share a client with a live waiter, and two do not.
        List<Caller<Boolean>> quitters = mutexes.subList(2, 6).stream()
                .map(mutex -> Caller.run(() -> {
                    for (int i = 0; i < 250; i++) {
                        assertThat(mutex.tryAcquire(ofMillis(1 + i % 20))).isEmpty();
                    }
                }))
                .toList();
        throughout(leaseTime.multipliedBy(10), held::checkValid);
        quitters.forEach(Caller::result);

        within(PROMPTLY, () -> {
            assertThat(queuedClients()).isEqualTo(3);
            assertThat(redis.integer("HLEN", "holdfast:waiters:{" + NAME + "}")).isEqualTo(3);
        });
        held.close();
        assertThat(tokens.stream().map(Waits::resultOf)).isSorted();
    }
}
