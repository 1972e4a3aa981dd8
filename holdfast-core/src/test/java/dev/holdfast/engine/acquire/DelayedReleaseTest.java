package dev.holdfast.engine.acquire;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code closeAfter} over a link that fails, on a clock that moves only when told. */
class DelayedReleaseTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();

    @Test
    void aLostReplyIsNoLossAndDoesNotLengthenTheTime() {
        Lease lease = take();
        AtomicInteger operations = new AtomicInteger();
        a.trips = () -> operations.incrementAndGet() == 1 ? new Trip(Duration.ZERO, null) : Trip.INSTANT;

        CompletableFuture<Void> closed = world.start(() -> lease.closeAfter(ofMinutes(1)));
        world.advance(ofMillis(59_990));

        assertThat(closed).isCompleted();
        assertThat(world.holder("x")).isPresent();
        world.advance(ofMillis(20));
        assertThat(world.holder("x")).isEmpty();
    }

    @Test
    void anOutageIsReportedAndTheNameIsStillKeptIfItEndsInTime() {
        Lease lease = take();
        a.trips = () -> Trip.LOST;

        CompletableFuture<Void> closed = world.start(() -> lease.closeAfter(ofMinutes(10)));
        world.advance(ofSeconds(4));

        assertThatThrownBy(() -> closed.getNow(null)).hasCauseInstanceOf(StoreUnavailableException.class);
        assertThat(lease.isValid()).isFalse();
        a.trips = () -> Trip.INSTANT;
        world.advance(ofMinutes(9));
        assertThat(world.holder("x")).isPresent();
    }

    @Test
    void theRepeatedReleaseOfAnUnansweredRequestDoesNotEndIt() {
        a.trips = () -> Trip.LOST;
        CompletableFuture<Lease> request = a.client.getMutex("x").acquireAsync();
        a.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(5));

        var unused = world.start(() -> request.join().closeAfter(ofMinutes(1)));
        world.advance(ofSeconds(59));

        assertThat(a.sent).containsOnly("acquire", "releaseAfter");
        assertThat(world.holder("x")).isPresent();
    }

    private Lease take() {
        CompletableFuture<Lease> request = a.client.getMutex("x").acquireAsync();
        world.advance(Duration.ZERO);
        return request.join();
    }
}
