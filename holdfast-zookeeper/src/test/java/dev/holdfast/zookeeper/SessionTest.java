package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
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
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The session is the lease. */
class SessionTest extends Scenario {

    @Test
    void aBriefDisconnectionLosesNeitherALeaseNorAWakeUp() {
        Holdfast client = throughProxy(ofSeconds(30));
        Lease kept = resultOf(client.getMutex(name + ":kept").acquireAsync());
        Lease held = take(other);
        CompletableFuture<Lease> waiter = queueUp(client.getMutex(name));

        proxy.refuse();
        held.close();
        proxy.heal();

        resultOf(waiter).close();
        kept.extend(ofSeconds(1));
        assertThat(other.getMutex(kept.name()).holder().orElseThrow().token()).hasValue(kept.token());
        kept.close();
    }

    @Test
    void aHolderLeavesASilentServerInTime() {
        try (Lease lease = take(throughProxy(ofSeconds(10)))) {
            proxy.silenceOpenConnections();

            eventually(() -> assertThat(proxy.acceptedConnections()).isGreaterThan(1));
            lease.extend(ofSeconds(1));
            assertThat(lease.remaining()).isGreaterThan(ofSeconds(5));
        }
    }

    @Test
    void aHolderThatIsCutOffIsToldFirstAndItsNextSessionRevivesNothing() {
        Holdfast client = throughProxy(SESSION);
        Lease lease = take(client);
        CompletableFuture<Reason> loss = lossOf(lease);
        CompletableFuture<Lease> next = queueUp(other.getMutex(name));
        CompletableFuture<Boolean> toldFirst = next.thenApply(granted -> loss.isDone() && !lease.isValid());

        proxy.blackHole();
        assertThat(resultOf(toldFirst)).isTrue();
        assertThat(resultOf(loss)).isEqualTo(Reason.DEADLINE_PASSED);
        proxy.cutConnections(Cut.RESET);
        proxy.heal();

        CompletableFuture<Lease> again = client.getMutex(name).acquireAsync();
        eventually(() -> assertThat(zooKeeper.nodes(name)).hasSize(2));
        assertThat(lease.isValid()).isFalse();
        assertThat(again).isNotDone();
        resultOf(next).close();
        try (Lease renewed = resultOf(again)) {
            assertThat(renewed.token()).isGreaterThan(resultOf(next).token());
        }
    }

    @Test
    void theDeadlineFollowsTheNegotiatedTimeOut() {
        Holdfast client = clients.connect(builder -> builder.leaseTime(Duration.ofHours(1)));
        try (Lease lease = take(client)) {
            assertThat(lease.remaining()).isBetween(ofSeconds(40), ofSeconds(60));
        }
        assertThat(resultOf(storeOf(client).examine()))
                .filteredOn(finding -> finding.topic().equals("session"))
                .singleElement()
                .satisfies(finding -> assertThat(finding.text()).contains("is 60 s, not the 3600 s"));
    }

    @Test
    void requestsAreServedInOrderOfArrivalWhateverTheirNumbers() {
        ZooKeeperStore store = storeOf(other);
        List<String> ids = List.of("c:" + (1L << 62), "c:7", "c:" + ((1L << 62) - 1), "c:70");
        ids.forEach(id -> resultOf(store.acquire(request(name, id, Share.EXCLUSIVE))));

        for (String id : ids) {
            assertThat(resultOf(store.acquire(request(name, id, Share.EXCLUSIVE))))
                    .isInstanceOf(Answer.Granted.class);
            assertThat(resultOf(store.recall(name, id, 0, "asked"))).isTrue();
            assertThat(resultOf(store.release(name, id))).isTrue();
        }
    }

    @Test
    void leasesThatAreLongerThanTheSessionAreKeptToTheirEnd() {
        Holdfast client = clients.connect(builder -> builder.leaseTime(SESSION));
        LockOptions fixed = LockOptions.defaults().withFixedLease(ofSeconds(6));
        Lease renewed = resultOf(
                client.getMutex(name + ":renewed", LockOptions.defaults().withLeaseTime(Duration.ofHours(1)))
                        .acquireAsync());
        Lease extended = resultOf(client.getMutex(name + ":extended", fixed).acquireAsync());
        extended.extend(Duration.ofHours(1));
        Lease lapsing = resultOf(client.getMutex(name, fixed).acquireAsync());

        throughout(
                ofSeconds(5),
                () -> assertThat(Stream.of(renewed, extended, lapsing).map(Lease::remaining))
                        .allSatisfy(left -> assertThat(left).isPositive().isLessThan(SESSION)));

        assertThat(resultWithin(PROMPTLY, lossOf(lapsing))).isEqualTo(Reason.DEADLINE_PASSED);
        take(other).close();
        renewed.close();
        extended.close();
    }

    @Test
    void aKilledHolderAndItsWaiterBlockOthersOnlyUntilTheirSessionsExpire() throws InterruptedException {
        try (ChildJvm child = ChildJvm.start(Victim.class, zooKeeper.uri(), name)) {
            long token = Long.parseLong(child.awaitLine("token ").substring("token ".length()));
            CompletableFuture<Lease> waiter = queueUp(other.getMutex(name));
            assertThat(zooKeeper.nodes(name)).hasSize(3);
            child.kill();

            try (Lease lease = resultWithin(SESSION.plus(PROMPTLY).plusSeconds(1), waiter)) {
                assertThat(lease.token()).isGreaterThan(token);
            }
        }
    }

    @Test
    void ordinaryUseLogsNoWarningAndLeavesNoThread() {
        Holdfast client = clients.connect();
        take(client).close();
        client.close();
        other.close();

        assertThat(clients.logged("WARN")).isEmpty();
        within(
                PROMPTLY,
                () -> assertThat(clients.newThreads())
                        .noneMatch(thread -> thread.contains("SendThread") || thread.contains("EventThread")));
    }

    @Test
    void closingEndsAlthoughTheServerIsSilent() {
        Holdfast client = throughProxy(ofSeconds(30));
        proxy.blackHole();

        resultWithin(ofSeconds(10), CompletableFuture.runAsync(client::close));
    }

    /** Holds a lock with one client, and waits for it with another. */
    static final class Victim {
        public static void main(String[] arguments) throws Exception {
            Holdfast.Builder builder = Holdfast.builder().uri(arguments[0]).leaseTime(ofSeconds(4));
            Lease lease = builder.build().getMutex(arguments[1]).acquire();
            CompletableFuture<Lease> waiter = queueUp(builder.build().getMutex(arguments[1]));
            System.out.println("token " + lease.token());
            waiter.get();
        }
    }
}
