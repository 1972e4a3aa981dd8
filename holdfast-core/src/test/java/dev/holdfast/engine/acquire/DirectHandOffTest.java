package dev.holdfast.engine.acquire;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A grant that comes unasked is short, and counts from the last request that the store answered. */
class DirectHandOffTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node node = world.addNode();
    private final Mutex other = world.addNode().client.getMutex("x");
    private Lease blocker;

    @BeforeEach
    void block() {
        node.direct = true;
        blocker = other.tryAcquire().orElseThrow();
    }

    @Test
    void theHolderStartsWithoutAClaimAndGetsItsWholeLeaseInTheBackground() {
        CompletableFuture<Lease> call = node.client.getMutex("x").acquireAsync();
        world.advance(ofMillis(400));

        blocker.close();
        world.advance(ZERO);

        assertThat(node.sent).containsExactly("acquire");
        assertThat(call.getNow(null).remaining()).isBetween(ofMillis(900), ofMillis(1000));
        world.advance(ofMillis(50));
        assertThat(call.getNow(null).remaining()).isGreaterThan(ofSeconds(29));
    }

    @Test
    void aHolderThatPausesBeforeItHasConfirmedLosesItsLeaseAndKnows() {
        CompletableFuture<Lease> call = node.client.getMutex("x").acquireAsync();
        blocker.close();
        world.advance(ZERO);

        world.pause(ofMillis(1400));

        assertThat(call.getNow(null).isValid()).isFalse();
    }

    @Test
    void newsOfAGrantThatHasLapsedStartsNoLease() {
        CompletableFuture<Lease> call = node.client.getMutex("x").acquireAsync();
        node.trips = () -> new Trip(null, ofSeconds(4));
        blocker.close();
        world.advance(ZERO);
        node.trips = () -> Trip.LOST;
        world.advance(ofSeconds(2));
        Lease next = other.tryAcquire().orElseThrow();
        node.trips = () -> Trip.INSTANT;

        world.advance(ofSeconds(3));

        assertThat(call).isNotDone();
        next.close();
        world.advance(ZERO);
        assertThat(call.getNow(null).token()).isGreaterThan(next.token());
    }

    @Test
    void aFixedLeaseIsClaimedSoThatItHasItsWholeTime() {
        LockOptions fixed = LockOptions.defaults().withFixedLease(ofSeconds(5));
        CompletableFuture<Lease> call = node.client.getMutex("x", fixed).acquireAsync();
        world.advance(ofMillis(400));

        blocker.close();
        world.advance(ZERO);

        assertThat(call.getNow(null).remaining()).isGreaterThan(ofMillis(4800));
    }
}
