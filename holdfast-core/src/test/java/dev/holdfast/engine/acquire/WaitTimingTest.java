package dev.holdfast.engine.acquire;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Waiting and hand-off, to the millisecond. */
class WaitTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();

    @Test
    void aStoreThatFallsSilentDuringAWaitIsUnreachableAndNotBusy() {
        hold(a);
        CompletableFuture<Lease> waiting = b.client.getMutex("x").acquireAsync(ofMillis(200));
        b.trips = () -> Trip.LOST;

        world.advance(ofSeconds(1));

        assertUnreachable(waiting);
    }

    @Test
    void anUntimedWaitRidesOutAnOutageOnlyUpToTheLimit() {
        b.trips = () -> Trip.LOST;
        CompletableFuture<Lease> early = waitOn(b);
        world.advance(ofSeconds(59));
        CompletableFuture<Lease> late = waitOn(b);
        assertThat(early).isNotDone();

        world.advance(ofSeconds(3));
        assertUnreachable(early);
        b.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(2));

        assertThat(late).isCompleted();
    }

    @Test
    void aLostWakeUpCostsLessThanASecond() {
        Lease held = hold(a);
        CompletableFuture<Lease> waiting = waitOn(b);
        b.deaf = true;

        held.close();
        world.advance(ofMillis(750));

        assertThat(waiting).isCompleted();
    }

    @Test
    void deadWaitersCostTheNextUnderTwoSecondsInAll() {
        Lease held = hold(a);
        for (int i = 0; i < 20; i++) {
            Node dead = world.addNode();
            var unused = waitOn(dead);
            dead.trips = () -> Trip.LOST;
            world.advance(ofMillis(10));
        }
        CompletableFuture<Lease> waiting = waitOn(b);

        held.close();
        world.advance(ofMillis(1_500));

        assertThat(waiting).isCompleted();
    }

    @Test
    void aWaiterWhosePlaceLapsedRegainsIt() {
        Lease held = hold(a);
        CompletableFuture<Lease> first = waitOn(b);
        CompletableFuture<Lease> second = waitOn(world.addNode());
        b.trips = () -> Trip.LOST;
        world.advance(ofSeconds(10));
        b.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(2));

        held.close();
        world.advance(ZERO);

        assertThat(first).isCompleted();
        assertThat(second).isNotDone();
    }

    @Test
    void localWaitersAreHandedTheLockUntilTheTurnEnds() {
        Lease held = hold(b);
        List<CompletableFuture<Lease>> local =
                Stream.generate(() -> waitOn(a)).limit(3).toList();
        CompletableFuture<Lease> remote = waitOn(world.addNode());
        held.close();
        world.advance(ZERO);
        a.sent.clear();

        local.get(0).getNow(null).close();
        Lease second = local.get(1).join();
        assertThat(a.sent).isEmpty();
        assertThat(second.token()).isGreaterThan(local.get(0).join().token());

        world.advance(ofMillis(50));
        assertThat(world.holder("x").orElseThrow().token()).hasValue(second.token());
        second.close();
        world.advance(ZERO);
        assertThat(remote.getNow(null).token()).isGreaterThan(second.token());
        assertThat(local.get(2)).isNotDone();
    }

    @Test
    void aGrantWithTheSettingsOfACancelledWaiterIsNotGivenToTheNext() {
        a.trips = () -> new Trip(ZERO, ofMillis(10));
        LockOptions forAnHour = LockOptions.defaults().withFixedLease(ofMinutes(60));
        CompletableFuture<Lease> cancelled = a.client.getMutex("x", forAnHour).acquireAsync();
        CompletableFuture<Lease> next = waitOn(a);

        cancelled.cancel(false);
        world.advance(ofMillis(20));

        assertThat(next).isCompleted();
        assertThat(world.holder("x").orElseThrow().remaining().orElseThrow()).isLessThanOrEqualTo(ofSeconds(30));
    }

    private static Lease hold(Node node) {
        return node.client.getMutex("x").tryAcquire().orElseThrow();
    }

    private static CompletableFuture<Lease> waitOn(Node node) {
        return node.client.getMutex("x").acquireAsync();
    }

    private static void assertUnreachable(CompletableFuture<Lease> call) {
        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(StoreUnavailableException.class);
    }
}
