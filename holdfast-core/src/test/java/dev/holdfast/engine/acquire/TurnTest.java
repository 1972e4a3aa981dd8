package dev.holdfast.engine.acquire;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A turn is as long as the hand-offs that it saves, and never keeps other clients waiting for long. */
class TurnTest {
    @AutoClose
    private final Simulation world = new Simulation();

    @ParameterizedTest(name = "a round trip of {0} µs")
    @CsvSource({"0, 2, 4", "1400, 2, 16", "100000, 5, 10"})
    void holdsOfSomeMillisecondsShareAGrant(long roundTripMicros, long holdMillis, int holdsInTheTurn) {
        Node node = world.addNode();
        Duration oneWay = Duration.ofNanos(roundTripMicros * 500);
        node.trips = () -> new Trip(oneWay, oneWay);
        Lease blocker = world.addNode().client.getMutex("x").tryAcquire().orElseThrow();
        List<CompletableFuture<Lease>> calls = Stream.generate(node.client.getMutex("x")::acquireAsync)
                .limit(40)
                .toList();
        world.advance(ofMillis(200));
        blocker.close();
        world.advance(oneWay.multipliedBy(2));

        int holds = 0;
        while (!node.sent.contains("release")) {
            world.advance(ofMillis(holdMillis));
            var unused = calls.get(holds++).getNow(null).closeAsync();
        }

        assertThat(holds).isEqualTo(holdsInTheTurn);
    }
}
