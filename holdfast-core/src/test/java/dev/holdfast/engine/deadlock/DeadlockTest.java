package dev.holdfast.engine.deadlock;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.DeadlockException;
import dev.holdfast.DistributedLock;
import dev.holdfast.LockOptions;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which waits count as a deadlock, as seen by clients that break them. */
class DeadlockTest {
    private final Simulation world = new Simulation();
    private final List<Actor> actors = new ArrayList<>();
    private final Node a = breaking();
    private final Node b = breaking();

    @AfterEach
    void stop() {
        actors.forEach(actor -> actor.executor.shutdownNow());
        world.close();
    }

    @Test
    void aShortWaitCostsNothing() {
        new Actor().take(lock(a, "x"));
        new Actor().take(lock(b, "y")).waitFor(lock(b, "x"));
        new Actor().waitFor(lock(a, "x"));

        world.advance(ofMillis(999));

        assertThat(a.sent).containsOnly("acquire");
        assertThat(b.sent).containsOnly("acquire");
    }

    @Test
    void aLongWaitThatTheQueueShowsCostsNothing() {
        new Actor().take(lock(a, "x"));
        new Actor().waitFor(lock(b, "x"));

        world.advance(ofSeconds(9));

        assertThat(b.sent).containsOnly("acquire");
    }

    @Test
    void aCycleOfThreeInTwoClientsLosesOneThread() {
        List<Actor> ring =
                List.of(new Actor().take(lock(a, "x")), new Actor().take(lock(a, "y")), new Actor().take(lock(b, "z")));
        ring.get(0).waitFor(lock(a, "y"));
        ring.get(1).waitFor(a.client.getFairLock("z"));
        ring.get(2).waitFor(lock(b, "x"));

        assertThat(sentAway()).singleElement().asString().contains("\"x\"", "\"y\"", "\"z\"");
    }

    @Test
    void onlyAClientThatAllowsItLosesAThread() {
        Node patient = world.addNode();
        Actor first = new Actor().take(lock(patient, "x"));
        Actor second = new Actor().take(lock(b, "y")).waitFor(lock(b, "x"));
        first.waitFor(lock(patient, "y"));

        assertThat(sentAway()).hasSize(1);
        assertThat(second.waiting).isCompletedExceptionally();
    }

    @Test
    void leasesThatAPooledThreadLeftBehindDoNotHideItsLiveOnes() {
        Actor pooled = new Actor();
        LockOptions brief = LockOptions.defaults().withFixedLease(ofMillis(100));
        IntStream.range(0, 150).forEach(i -> pooled.take(a.client.getLock("old" + i, brief)));
        world.advance(ofSeconds(1));
        pooled.take(lock(a, "x"));
        new Actor().take(lock(b, "y")).waitFor(lock(b, "x"));
        pooled.waitFor(lock(a, "y"));

        assertThat(sentAway()).hasSize(1);
    }

    @Test
    void aChainIsNoCycle() {
        new Actor().take(lock(a, "x"));
        new Actor().take(lock(b, "y")).waitFor(lock(b, "x"));
        new Actor().take(lock(a, "z")).waitFor(lock(a, "y"));

        assertThat(sentAway()).isEmpty();
    }

    @Test
    void readersBlockEachOtherThroughAQueuedWriter() {
        Actor reader = new Actor().take(a.client.getReadWriteLock("x").readLock());
        var unusedWriter = b.client.getMutex("x").acquireAsync();
        new Actor().take(lock(b, "y")).waitFor(b.client.getReadWriteLock("x").readLock());
        reader.waitFor(lock(a, "y"));

        assertThat(sentAway()).hasSize(1);
    }

    @Test
    void aCycleThatOnlyAnOldNoticeShowsIsNotReal() {
        Actor first = new Actor().take(lock(a, "x"));
        Actor second = new Actor().take(lock(b, "y"));
        first.waitFor(lock(a, "y"));
        world.advance(ofSeconds(2));
        a.trips = () -> Trip.LOST;
        first.thread.interrupt();
        await().until(first.waiting::isDone);

        second.waitFor(lock(b, "x"));
        world.advance(ofMillis(1600));

        assertThat(world.notices()).as("both halves of the cycle").hasSize(2);
        assertThat(sentAway()).isEmpty();
    }

    private Node breaking() {
        return world.addNode(new ClientBuilder().breakDeadlocks(true));
    }

    private static DistributedLock lock(Node node, String name) {
        return node.client.getLock(name);
    }

    /** Lets plenty of time pass, and returns the exceptions that broke deadlocks. */
    private List<Throwable> sentAway() {
        world.advance(ofSeconds(9));
        actors.forEach(Actor::settle);
        return actors.stream()
                .map(actor -> actor.waiting.handle((done, failure) -> failure).getNow(null))
                .filter(DeadlockException.class::isInstance)
                .toList();
    }

    /** A thread that keeps its locks until the test ends. */
    private final class Actor {
        final ExecutorService executor = Executors.newSingleThreadExecutor();
        final CompletableFuture<Void> waiting = new CompletableFuture<>();
        final Thread thread =
                CompletableFuture.supplyAsync(Thread::currentThread, executor).join();
        boolean began;

        Actor() {
            actors.add(this);
        }

        Actor take(DistributedLock lock) {
            CompletableFuture.runAsync(lock::lock, executor).join();
            return this;
        }

        Actor waitFor(DistributedLock lock) {
            began = true;
            executor.execute(() -> {
                try {
                    lock.lockInterruptibly();
                    waiting.complete(null);
                } catch (InterruptedException | RuntimeException e) {
                    waiting.completeExceptionally(e);
                }
            });
            settle();
            return this;
        }

        /** Waits until the call has ended, or is parked with no outcome to wake up to. */
        void settle() {
            await().pollDelay(ZERO)
                    .pollInterval(ofMillis(2))
                    .during(ofMillis(20))
                    .until(() -> !began
                            || waiting.isDone()
                            || LockSupport.getBlocker(thread) instanceof ForkJoinPool.ManagedBlocker);
        }
    }
}
