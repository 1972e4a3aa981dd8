package dev.holdfast.engine.acquire;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pause of the caller's own process, as by the collector or SIGSTOP, is not blamed on the store. */
class PausedCallerTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();

    @ParameterizedTest
    @ValueSource(longs = {740, 1200, 5000})
    void aCallWithNoWaitGetsItsAnswer(long pauseMillis) {
        assertSurvives(ofMillis(pauseMillis), () -> a.client.getMutex("x").acquireAsync(Duration.ZERO));
    }

    @Test
    void soDoesAMultiLock() {
        assertSurvives(ofMillis(1200), () -> a.client.getMultiLock("x", "y").acquireAsync(Duration.ZERO));
    }

    @Test
    void soDoesAJob() {
        assertSurvives(
                ofSeconds(5),
                () -> a.client.getJob("x").runAsync(Instant.EPOCH, Duration.ZERO, CompletableFuture::completedFuture));
    }

    @Test
    void soDoesAQuestion() {
        assertSurvives(
                ofSeconds(5),
                () -> world.start(
                        () -> assertThat(a.client.getLock("x").isLocked()).isFalse()));
    }

    /** The process stops before its request has left, so the answer comes just after the pause. */
    private void assertSurvives(Duration pause, Supplier<CompletableFuture<?>> call) {
        a.trips = () -> new Trip(pause.plusMillis(20), Duration.ZERO);
        CompletableFuture<?> result = call.get();
        world.advance(Duration.ZERO);
        a.trips = () -> new Trip(ofMillis(1), Duration.ZERO);

        world.pause(pause);
        world.advance(ofMillis(100));

        assertThat(result).isCompleted();
    }
}
