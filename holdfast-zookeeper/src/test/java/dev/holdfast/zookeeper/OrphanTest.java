package dev.holdfast.zookeeper;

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
import dev.holdfast.contract.support.Clients;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A node never lapses while its session lives, so nothing may leave one behind. */
class OrphanTest extends Scenario {
    private final Holdfast client = throughProxy(ofSeconds(16));

    @Test
    void aCreationWhoseReplyIsLostIsFoundAgain() {
        CompletableFuture<Lease> request = createUnanswered();
        List<String> created = zooKeeper.nodes(name);
        reconnect();

        try (Lease lease = resultOf(request)) {
            assertThat(zooKeeper.nodes(name)).isEqualTo(created);
            assertThat(other.getMutex(name).holder().orElseThrow().token()).hasValue(lease.token());
        }
    }

    @Test
    void aWaiterWhoseReplyIsLostKeepsItsPlace() {
        Lease held = take(other);
        // Teaches the client that the name is busy, so that its next write is the creation.
        assertThat(client.getMutex(name).tryAcquire()).isEmpty();
        proxy.holdReplies();
        CompletableFuture<Lease> first = client.getMutex(name).acquireAsync();
        eventually(() -> assertThat(zooKeeper.nodes(name)).hasSize(2));
        CompletableFuture<Lease> second = queueUp(clients.connect().getMutex(name));
        reconnect();
        held.close();

        resultOf(first).close();
        resultOf(second).close();
    }

    @Test
    void aCreationWhoseCallerHasLeftIsDeleted() {
        createUnanswered().cancel(false);
        reconnect();

        take(other).close();
    }

    @Test
    void aCreationThatArrivesAfterItsReleaseLeavesNothing() {
        take(client).close();
        proxy.silenceOpenConnections();
        client.getMutex(name).acquireAsync().cancel(false);
        // The client gives up on the silent connection, and releases on a new one.
        eventually(() -> assertThat(Clients.busyNames(client)).isZero());
        proxy.heal();

        throughout(ofMillis(300), () -> assertThat(zooKeeper.nodes(name)).isEmpty());
    }

    @Test
    void aReleaseThatCannotGetThroughForLongerThanItsLeaseIsMadeUp() {
        Lease kept = resultOf(client.getMutex(name + ":kept").acquireAsync());
        Lease brief = resultOf(client.getMutex(name, LockOptions.defaults().withLeaseTime(ofSeconds(1)))
                .acquireAsync());
        proxy.refuse();
        assertThat(resultOf(lossOf(brief))).isEqualTo(Reason.DEADLINE_PASSED);
        eventually(() ->
                assertThat(Clients.busyNames(client)).as("names not given up").isOne());
        assertThat(zooKeeper.nodes(name)).hasSize(1);
        proxy.heal();

        take(other).close();
        // So the session has lived on.
        kept.extend(ofSeconds(1));
        kept.close();
    }

    private CompletableFuture<Lease> createUnanswered() {
        // Makes the name's bucket, so that the next write is the creation.
        take(other).close();
        eventually(() -> assertThat(zooKeeper.lockResidue()).isEmpty());
        proxy.holdReplies();
        CompletableFuture<Lease> request = client.getMutex(name).acquireAsync();
        eventually(() -> assertThat(zooKeeper.nodes(name)).hasSize(1));
        return request;
    }

    private void reconnect() {
        proxy.cutConnections(Cut.RESET);
        proxy.heal();
    }
}
