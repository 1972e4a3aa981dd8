package dev.holdfast.engine.acquire;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A lock is kept between the holds of a thread in a loop: briefly, and only where it would not have been free. */
class LoopingThreadTest {
    @AutoClose
    private final Simulation world = new Simulation();

    @AutoClose("shutdownNow")
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    private final Node a = world.addNode();
    private final Node other = world.addNode();
    private final DistributedLock lock = a.client.getLock("x");

    @Test
    void itTakesTheLockAgainWithANewTokenAndNoRoundTrip() {
        CompletableFuture<Lease> rival = winAfterQueuing(ZERO, true);
        long first = token();

        onThread(lock::unlock);
        onThread(lock::lock);

        assertThat(token()).isGreaterThan(first);
        assertThat(a.sent).isEmpty();
        assertThat(rival).isNotDone();
    }

    @Test
    void itsSliceEnds() {
        CompletableFuture<Lease> rival = winAfterQueuing(ZERO, true);
        onThread(lock::unlock);
        onThread(lock::lock);
        long last = token();

        world.advance(ofNanos(150_000));
        onThread(lock::unlock);
        world.advance(ZERO);

        assertThat(rival.getNow(null).token()).isGreaterThan(last);
    }

    @Test
    void ifItDoesNotComeBackTheLockMovesOn() {
        CompletableFuture<Lease> rival = winAfterQueuing(ZERO, true);

        onThread(lock::unlock);
        world.advance(ofNanos(300_000));

        assertThat(rival).isCompleted();
    }

    @Test
    void aKeptLockIsNotBusyToItsOwnClient() {
        var unused = winAfterQueuing(ZERO, true);

        onThread(lock::unlock);

        assertThat(a.client.getMutex("x").tryAcquire()).isPresent();
    }

    @Test
    void aLockThatNobodyWaitsForIsReleasedAtOnce() {
        winAfterQueuing(ZERO, false).cancel(false);

        onThread(lock::unlock);

        assertThat(world.holder("x")).isEmpty();
    }

    @Test
    void aThreadThatPausedBeforeItAskedIsNotInALoop() {
        var unused = winAfterQueuing(ofMillis(1), true);

        onThread(lock::unlock);

        assertThat(a.sent).containsExactly("release");
    }

    /** Has the thread unlock, ask again after a pause and be granted from the queue, with a rival behind it or not. */
    private CompletableFuture<Lease> winAfterQueuing(Duration pause, boolean withRival) {
        onThread(lock::lock);
        onThread(lock::unlock);
        Lease held = world.addNode().client.getMutex("x").tryAcquire().orElseThrow();
        world.advance(pause);
        a.sent.clear();
        CompletableFuture<Void> locked = CompletableFuture.runAsync(lock::lock, thread);
        await().until(() -> !a.sent.isEmpty());
        world.advance(ZERO);
        CompletableFuture<Lease> rival =
                withRival ? other.client.getMutex("x").acquireAsync() : new CompletableFuture<>();
        held.close();
        world.advance(ZERO);
        locked.join();
        a.sent.clear();
        return rival;
    }

    private void onThread(Runnable task) {
        CompletableFuture.runAsync(task, thread).join();
    }

    private long token() {
        return CompletableFuture.supplyAsync(() -> lock.currentLease().token(), thread)
                .join();
    }
}
