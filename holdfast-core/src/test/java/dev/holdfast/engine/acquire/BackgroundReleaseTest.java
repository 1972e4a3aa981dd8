package dev.holdfast.engine.acquire;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@code release=background}, a holder does not wait for the answer to its release. */
class BackgroundReleaseTest {
    private static final Trip SLOW = new Trip(ofMillis(100), ofMillis(100));

    @AutoClose
    private final Simulation world = new Simulation();

    private final Node node = world.addNode(new ClientBuilder().releasesInBackground(true));
    private final Lease lease = node.client.getMutex("x").tryAcquire().orElseThrow();

    @Test
    void itReturnsBeforeTheStoreHasHeardAndIsRepeatedIfItIsLost() {
        node.trips = () -> Trip.LOST;
        lease.close();
        node.trips = () -> Trip.INSTANT;

        assertThat(world.holder("x")).isPresent();
        assertThat(node.client.busyNames()).as("what closing waits for").isOne();
        world.advance(ofSeconds(2));
        assertThat(world.holder("x")).isEmpty();
        assertThat(node.client.busyNames()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNextCallDoesNotFindTheNameBusyByOvertakingIt(boolean fair) {
        node.trips = () -> SLOW;
        lease.close();
        node.trips = () -> Trip.INSTANT;

        CompletableFuture<Lease> next = node.client
                .getMutex("x", LockOptions.defaults().withFairness(fair))
                .acquireAsync(ZERO);
        world.advance(ofMillis(200));

        assertThat(next.getNow(null).token()).isGreaterThan(lease.token());
    }

    @Test
    void aLossThatOnlyTheReleaseRevealsIsToldAfterwards() {
        List<LeaseLoss.Reason> losses = new ArrayList<>();
        lease.onLost(loss -> losses.add(loss.reason()));
        node.deaf = true;
        node.revoke("x", world.holder("x").orElseThrow().entry().id(), "").join();
        world.advance(ZERO);
        node.trips = () -> SLOW;

        lease.close();
        world.advance(ofMillis(200));

        assertThat(losses).containsExactly(LeaseLoss.Reason.GONE_FROM_STORE);
    }
}
