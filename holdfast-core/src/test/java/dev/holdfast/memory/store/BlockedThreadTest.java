package dev.holdfast.memory.store;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.engine.client.Client;
import dev.holdfast.internal.Probe;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must go on, and what must wait, while one thread is stuck in code that is not Holdfast's. */
class BlockedThreadTest {
    private static final Duration WAIT_LIMIT = ofSeconds(20);
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final CompletableFuture<Boolean> stuck = new CompletableFuture<>();
    private final CompletableFuture<Boolean> freed = new CompletableFuture<>();

    @AfterEach
    void free() {
        freed.complete(true);
    }

    /** Interrupting a thread that is in a file channel waits for its I/O. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptThatBlocksStopsNoTimer(boolean several) {
        LockOptions options =
                LockOptions.defaults().withMaxHoldTime(ofMillis(50)).withInterruptOnLoss(true);
        try (Holdfast holdfast = Holdfast.connect("memory:blocked-interrupt")) {
            Leasable lock =
                    several ? holdfast.getMultiLock(List.of("x", "y"), options) : holdfast.getMutex("x", options);
            new Thread(lock::tryAcquire) {
                @Override
                public void interrupt() {
                    block();
                }
            }.start();
            try {
                assertThat(stuck).succeedsWithin(WAIT_LIMIT);

                assertThat(holdfast.getMutex("x").acquireAsync()).succeedsWithin(WAIT_LIMIT);
            } finally {
                free();
            }
        }
    }

    @Test
    void aSlowListenerOfAMultiLockKeepsItsNamesAndDelaysNoOtherListener() {
        List<String> names = IntStream.range(0, 100).mapToObj(i -> "n" + i).toList();
        try (Client client = (Client) Holdfast.connect("memory:blocked-listener?clock=manual")) {
            LockTable table = ((MemoryStore) client.connectedStore().orElseThrow()).server.table;
            client.getMultiLock(names).tryAcquire().orElseThrow().onLost(loss -> block());
            CompletableFuture<LeaseLoss> otherHeard = new CompletableFuture<>();
            client.getMutex("other").tryAcquire().orElseThrow().onLost(otherHeard::complete);

            names.forEach(name -> table.recall(name, grantOf(table, name), 0, "why"));
            table.recall("other", grantOf(table, "other"), 0, "why");
            try {
                assertThat(otherHeard).succeedsWithin(WAIT_LIMIT);
                assertThat(names).allMatch(name -> table.holder(name).isPresent());
            } finally {
                free();
            }

            assertThat(client.getMultiLock(names).acquireAsync()).succeedsWithin(WAIT_LIMIT);
        }
    }

    @Test
    void aWatchedMultiLockDoesNotQueueBehindCallbacks() {
        a.client.attach((name, mode) -> Probe.Watch.NONE);
        for (int i = 0; i < 8; i++) {
            Mutex mutex = a.client.getMutex("n" + i);
            Lease lease = mutex.tryAcquire().orElseThrow();
            var unused = mutex.acquireAsync().thenRun(this::block);
            lease.close();
        }

        assertThat(supplyAsync(
                        () -> a.client.getMultiLock("x", "y").tryAcquire().isPresent(), NEW_THREAD))
                .succeedsWithin(WAIT_LIMIT)
                .isEqualTo(true);
    }

    @Test
    void aProbeIsNotCalledOnTheThreadThatBringsTheStoresAnswer() {
        List<String> threads = new CopyOnWriteArrayList<>();
        a.client.attach((name, mode) -> {
            threads.add(Thread.currentThread().getName());
            return Probe.Watch.NONE;
        });
        Lease lost = a.client
                .getMutex("lost", LockOptions.defaults().withFixedLease(ofMillis(50)))
                .tryAcquire()
                .orElseThrow();
        Lease y = world.addNode().client.getMutex("y").tryAcquire().orElseThrow();
        CompletableFuture<Lease> request = a.client
                .getMultiLock(List.of("x", "y"), LockOptions.defaults().withFixedLease(ofSeconds(30)))
                .acquireAsync();
        world.advance(ofSeconds(1));
        threads.clear();

        // The answer to the restart of the fixed leases makes the call ask for both names again.
        a.trips = () -> new Trip(ofMillis(10), ofMillis(10));
        y.close();
        world.advance(ofMillis(25));
        world.table.release("y", grantOf(world.table, "y"));
        a.trips = () -> Trip.INSTANT;
        // Or the listener that hears of the same loss might get there first.
        IntStream.range(0, 64).forEach(i -> lost.onLost(loss -> block()));
        world.advance(ofSeconds(1));

        assertThat(request).succeedsWithin(WAIT_LIMIT);
        assertThat(threads).hasSize(2).allMatch(name -> name.matches("holdfast-probe-.*"));
    }

    @Test
    void aSecondCloseWaitsForTheReleasesOfTheFirst() {
        assertThat(a.client.getMutex("x").tryAcquire()).isPresent();
        a.trips = () -> {
            block();
            return Trip.INSTANT;
        };
        NEW_THREAD.execute(a.client::close);
        assertThat(stuck).succeedsWithin(WAIT_LIMIT);

        CompletableFuture<Integer> namesLeft = new CompletableFuture<>();
        Thread second = new Thread(() -> {
            a.client.close();
            namesLeft.complete(world.table.size());
        });
        second.start();
        while (second.isAlive() && second.getState() != Thread.State.TIMED_WAITING) {
            LockSupport.parkNanos(100_000);
        }
        free();

        assertThat(namesLeft).succeedsWithin(WAIT_LIMIT).isEqualTo(0);
    }

    @Test
    void aListenerThatClosesTheClosingClientDoesNotWaitForItself() {
        a.client.getMutex("x").tryAcquire().orElseThrow().onLost(loss -> a.client.close());

        a.client.close();

        assertThat(world.table.size()).isZero();
    }

    private void block() {
        stuck.complete(true);
        freed.join();
    }

    private static String grantOf(LockTable table, String name) {
        return table.holder(name).orElseThrow().entry().id();
    }
}
