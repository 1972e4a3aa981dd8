package dev.holdfast.engine.recipes;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Election;
import dev.holdfast.Election.Candidate;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Terms and outages, on a clock that moves only when told. */
class ElectionTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    void aCutOffLeaderIsDeposedFirstAndIsBackInTheRaceAfterALongOutage() {
        join(a, "a");
        Candidate next = join(b, "b");
        a.trips = () -> Trip.LOST;

        world.advance(ofMillis(29_600));
        assertThat(events).containsExactly("a elected", "a DEADLINE_PASSED");
        world.advance(ofMinutes(5));
        a.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(3));
        next.resign();
        world.advance(ZERO);

        assertThat(events).containsExactly("a elected", "a DEADLINE_PASSED", "b elected", "b resigned", "a elected");
    }

    @Test
    void aMaximumHoldTimeRotatesTheLead() {
        Election.Listener first = listener("a", lease -> {}, () -> {});
        a.client
                .getElection("x", LockOptions.defaults().withMaxHoldTime(ofMinutes(1)))
                .join(first);
        join(b, "b");

        world.advance(ofMinutes(1));

        assertThat(events).containsExactly("a elected", "a MAX_HOLD_REACHED", "b elected");
    }

    @Test
    void aLeaderThatFailsToTakeOfficeResignsAndSitsOutASecond() {
        join(a, listener("a", lease -> Integer.parseInt("no number"), () -> {}));

        world.advance(ofMillis(999));
        assertThat(events).containsExactly("a elected", "a resigned");
        world.advance(ofMillis(1));
        assertThat(events).hasSize(4);
    }

    @Test
    void theLockIsKeptUntilDeposedHasReturnedEvenIfItThrows() {
        Candidate leader = join(a, listener("a", lease -> {}, () -> {
            events.add("held: " + b.client.getElection("x").leader().isPresent());
            throw new IllegalStateException("A listener's own trouble");
        }));

        leader.close();

        assertThat(events).containsExactly("a elected", "a resigned", "held: true");
        assertThat(b.client.getElection("x").leader()).isEmpty();
    }

    @Test
    void aLeaderMayResignFromInsideItsListener() {
        Lease held = b.client.getMutex("x").tryAcquire().orElseThrow();
        join(
                a,
                listener(
                        "a",
                        lease -> {
                            lease.close();
                            events.add("a returns, interrupted: " + Thread.interrupted());
                        },
                        () -> {}));
        join(b, "b");

        held.close();
        world.advance(ZERO);

        assertThat(events).containsExactly("a elected", "a returns, interrupted: false", "a resigned", "b elected");
    }

    @Test
    void aListenerThatStaysInElectedIsInterruptedWhenItsTermEnds() {
        CompletableFuture<Lease> working = new CompletableFuture<>();
        Candidate leader = a.client
                .getElection("x")
                .join(listener(
                        "a",
                        lease -> {
                            working.complete(lease);
                            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
                            events.add("a interrupted, valid: " + lease.isValid());
                        },
                        () -> {}));
        working.join();

        leader.close();

        assertThat(events).containsExactly("a elected", "a interrupted, valid: false", "a resigned");
    }

    @Test
    void aTimedWaitTellsAnUnreachableStoreFromAnotherLeader() {
        try (Holdfast client = Holdfast.connect("memory:election-outage")) {
            MemoryControl.of(client).setReachable(false);
            Candidate candidate = client.getElection("x").join();

            assertThatThrownBy(() -> candidate.awaitLeadership(ZERO)).isInstanceOf(StoreUnavailableException.class);
        }
    }

    @Test
    void closingTheClientEndsACandidateThatIsSittingOut() {
        Candidate candidate = join(a, listener("a", lease -> Integer.parseInt("no number"), () -> {}));
        CompletableFuture<Lease> elected = candidate.awaitLeadershipAsync();

        a.client.close();

        assertThatThrownBy(elected::join).hasCauseInstanceOf(IllegalStateException.class);
    }

    private Candidate join(Node node, String who) {
        return join(node, listener(who, lease -> {}, () -> {}));
    }

    private Candidate join(Node node, Election.Listener listener) {
        Candidate candidate = node.client.getElection("x").join(listener);
        world.advance(ZERO);
        return candidate;
    }

    private Election.Listener listener(String who, Consumer<Lease> onElected, Runnable onDeposed) {
        return new Election.Listener() {
            @Override
            public void elected(Lease lease) {
                events.add(who + " elected");
                onElected.accept(lease);
            }

            @Override
            public void deposed(Optional<LeaseLoss> loss) {
                events.add(who + " " + loss.map(lost -> lost.reason().name()).orElse("resigned"));
                onDeposed.run();
            }
        };
    }
}
