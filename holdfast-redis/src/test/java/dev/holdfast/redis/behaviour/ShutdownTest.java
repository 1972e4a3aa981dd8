package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing is bounded, tells everyone and leaves no thread, whatever the state of Redis. */
class ShutdownTest extends Scenario {
    private static final int HOLDERS = 50;
    /** What the API's "a few seconds" is taken to mean. */
    private static final Duration BOUND = ofSeconds(5);

    private final List<Losses> holders = new ArrayList<>();
    private final List<Future<?>> waiters = new ArrayList<>();

    @Test
    void withRedisUpEverythingIsReleased() {
        try (Lease elsewhere = take(direct);
                Holdfast client = Holdfast.connect(redis.uri())) {
            holdAndWait(client);
            assertClosesCleanly(client);
            assertThat(store.lockResidue()).containsExactly(RedisFixture.lockKey(NAME));
        }
        assertNoThreadOfAnyNameIsLeft();
    }

    @ParameterizedTest
    @EnumSource
    void withRedisDownEveryoneIsStillTold(Outage outage) {
        take(direct).checkValid();
        try (Holdfast client = Holdfast.connect(redis.uri())) {
            holdAndWait(client);
            outage.during(redis, () -> assertClosesCleanly(client));
        }
        assertNoThreadOfAnyNameIsLeft();
        // What could not be released is left to lapse, which would take a whole lease.
        redis.restart();
    }

    @Test
    void releasingWhileRedisIsSilentReturnsWithinASecondAndFinishesLater() {
        Lease lease = take(proxied());
        proxy.blackHole();

        Stopwatch watch = new Stopwatch();
        lease.close();
        assertThat(watch.elapsed()).isLessThanOrEqualTo(ofSeconds(1));
        assertThat(isHeldInRedis()).isTrue();

        // The first attempt dies with its connection.
        proxy.cutConnections(Cut.RESET);
        proxy.heal();
        within(PROMPTLY, () -> assertThat(isHeldInRedis()).isFalse());
    }

    private void holdAndWait(Holdfast client) {
        for (int i = 0; i < HOLDERS; i++) {
            Mutex mutex = client.getMutex("held:" + i);
            holders.add(Losses.of(resultOf(mutex.acquireAsync())));
            waiters.add(mutex.acquireAsync());
        }
        waiters.add(Caller.run(client.getLock(NAME)::lock).parked().outcome());
        waiters.add(queueUp(client.getMutex(NAME)));
    }

    private void assertClosesCleanly(Holdfast client) {
        resultWithin(BOUND, Caller.run(client::close).outcome());

        assertThat(holders).allSatisfy(losses -> losses.awaitWithin(Duration.ZERO, Reason.CLIENT_CLOSED));
        assertThat(waiters)
                .allSatisfy(waiter -> assertThat(failureOf(waiter)).isInstanceOf(IllegalStateException.class));
    }

    /** Netty's global executor is among them: it ends by itself a second after its last task. */
    private void assertNoThreadOfAnyNameIsLeft() {
        direct.close();
        within(BOUND, () -> assertThat(clients.newThreads()).isEmpty());
    }
}
