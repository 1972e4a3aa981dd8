package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.redis.process.LockProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A holder keeps its lease through whatever it can, and is told in time when it cannot. */
class LossTest extends Scenario {
    private static final Duration LEASE = ofSeconds(2);
    private static final Duration PERIOD = LEASE.dividedBy(3);

    @Test
    void aHolderIsNeverLostWhileOtherThreadsChurnOtherNames() {
        Duration leaseTime = ofSeconds(1);
        Holdfast a = proxied(leaseTime);
        AtomicBoolean stop = new AtomicBoolean();
        try (Lease lease = take(a)) {
            List<Caller<Integer>> churners = IntStream.range(0, 8)
                    .mapToObj(seed -> Caller.call(() -> churn(a, new Random(seed), stop)))
                    .toList();
            try {
                throughout(leaseTime.multipliedBy(5), () -> assertHeld(lease));
            } finally {
                stop.set(true);
            }
            assertThat(churners)
                    .allSatisfy(
                            churner -> assertThat(churner.result()).as("cycles").isGreaterThan(10));
        }
        assertThat(clients.logged("was lost")).isEmpty();
    }

    @Test
    void aLinkThatIsRefusedForAThirdOfALeaseCostsNothing() {
        try (Lease lease = take(proxied(LEASE))) {
            awaitMidPeriod(LEASE);
            proxy.refuse();
            throughout(PERIOD, () -> assertHeld(lease));

            proxy.heal();
            throughout(LEASE, () -> assertHeld(lease));
        }
    }

    @Test
    void silentConnectionsAreReplacedInTimeToRenew() {
        try (Lease lease = take(proxied(LEASE))) {
            proxy.resetCounters();
            proxy.silenceOpenConnections();

            throughout(LEASE.plus(PERIOD), () -> assertHeld(lease));
            assertThat(proxy.acceptedConnections()).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"refused", "silent", "deaf"})
    void aHolderThatIsCutOffIsToldBeforeAnotherIsGranted(String link) {
        Lease lease = take(proxied(LEASE));
        Losses losses = Losses.of(lease);
        CompletableFuture<Long> grantedAt = queueUp(direct.getMutex(NAME)).thenApply(next -> {
            long now = System.nanoTime();
            try (next) {
                assertThat(lease.isValid())
                        .as("the old lease is valid beside the new")
                        .isFalse();
                assertThat(next.token()).isGreaterThan(lease.token());
            }
            return now;
        });

        switch (link) {
            case "refused" -> proxy.refuse();
            case "silent" -> proxy.blackHole();
            default -> proxy.holdReplies();
        }
        losses.await(Reason.DEADLINE_PASSED);
        assertThat(resultOf(grantedAt) - losses.toldAt())
                .as("ns from the news to the grant")
                .isPositive();
    }

    @Test
    void aProcessThatWasFrozenPastItsLeaseKnowsAtOnceAndLeavesTheNextHolderAlone() throws InterruptedException {
        try (ChildJvm a = startProcess(LEASE)) {
            long staleToken = LockProcess.awaitToken(a);
            a.send("check");
            assertThat(a.awaitLine("valid")).isEqualTo("valid true");
            a.freeze();

            try (Lease next = direct.getMutex(NAME).acquire(WAIT_LIMIT)) {
                assertThat(next.token()).isGreaterThan(staleToken);
                // Sent before the thaw, so that the check races the child's own watchdog.
                a.send("check");
                a.thaw();
                assertThat(a.awaitLine("valid")).isEqualTo("valid false");
                assertThat(a.awaitLine("lost")).isEqualTo("lost DEADLINE_PASSED");

                a.send("unlock");
                assertThat(a.awaitLine("unlock")).isEqualTo("unlock threw DEADLINE_PASSED");
                assertThat(a.awaitExit(WAIT_LIMIT)).isZero();
                assertHeld(next);
            }
        }
    }

    @Test
    void aDeletedKeyIsNoticedWithinARenewalPeriodAndNotRecreated() {
        Losses losses = Losses.of(take(proxied(LEASE)));
        awaitMidPeriod(LEASE);
        Object counter = tokenCounter();
        store.delete(NAME);

        losses.awaitWithin(PERIOD, Reason.GONE_FROM_STORE);
        throughout(PERIOD, () -> assertThat(store.lockResidue()).isEmpty());
        assertThat(tokenCounter()).isEqualTo(counter);
    }

    @Test
    void aGrantWhoseReplyComesAfterItsLeaseNeverReachesTheCaller() throws InterruptedException {
        // Short enough for the reply to come late on its own connection, before that is given up as silent.
        Mutex a = proxied().getMutex(NAME, LockOptions.defaults().withFixedLease(ofMillis(200)));
        Object counter = tokenCounter();
        proxy.holdReplies();
        CompletableFuture<Lease> request = a.acquireAsync();
        eventually(() -> assertThat(tokenCounter()).isNotEqualTo(counter));

        long tokenOfB;
        try (Lease b = direct.getMutex(NAME).acquire(WAIT_LIMIT)) {
            tokenOfB = b.token();
            proxy.releaseReplies();
            eventually(() -> assertThat(queuedClients()).as("A, asking again").isOne());
            assertThat(request).isNotDone();
        }
        assertThat(resultOf(request).token()).isGreaterThan(tokenOfB);
    }

    private static int churn(Holdfast client, Random random, AtomicBoolean stop) throws InterruptedException {
        int cycles = 0;
        for (; !stop.get(); cycles++) {
            client.getMutex("churn:" + random.nextInt(20)).run(WAIT_LIMIT, Lease::checkValid);
        }
        return cycles;
    }
}
