package dev.holdfast.engine.admin;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LockWaiter;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An inspection shows each waiter once, and only while it waits. */
class WaiterListingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node holder = world.addNode();
    private final Node waiting = world.addNode();
    private final Lease held = holder.client.getMutex("x").tryAcquire().orElseThrow();
    private final List<CompletableFuture<Lease>> calls =
            Stream.of("one", "two", "three").map(this::waitAs).toList();

    @BeforeEach
    void waitLong() {
        world.advance(ofSeconds(2).plusMillis(100));
        assertThat(waiters()).containsExactly("one", "two", "three");
    }

    @Test
    void whenOneInTheClientsQueueLeaves() {
        calls.get(1).cancel(false);

        assertThat(waiters()).containsExactly("one", "three");
    }

    @Test
    void whenTheOneInTheStoresQueueLeaves() {
        calls.get(0).cancel(false);

        assertThat(waiters()).containsExactly("two", "three");
    }

    @Test
    void whenTheNextMovesUpToTheStoresQueue() {
        held.close();
        world.advance(ofMillis(10));
        CompletableFuture<Lease> again = holder.client.getMutex("x").acquireAsync();
        calls.get(0).join().close();
        world.advance(ofMillis(10));

        assertThat(again).isCompleted();
        assertThat(waiters()).containsExactly("two", "three");
    }

    private List<String> waiters() {
        world.advance(Duration.ZERO);
        return holder.client.admin().inspect("x").waiters().stream()
                .map(LockWaiter::thread)
                .toList();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is returned.
    private CompletableFuture<Lease> waitAs(String thread) {
        world.advance(ofMillis(10));
        return CompletableFuture.supplyAsync(
                        () -> waiting.client.getMutex("x").acquireAsync(), task -> new Thread(task, thread).start())
                .join();
    }
}
