package dev.holdfast.memory;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.memory.Simulation.Node;
import dev.holdfast.memory.Simulation.Trip;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A release grants a fair lock straight to a thread that locks in a loop, for as long as its place would last. */
class OfferTest {
    @AutoClose
    private final Simulation world = new Simulation();

    @AutoClose("shutdownNow")
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    private final Node looper = world.addNode();
    private final Node other = world.addNode();
    private final DistributedLock lock = looper.client.getFairLock("x");

    private Lease blocker;
    private CompletableFuture<Lease> next;

    @BeforeEach
    void queueInALoop() {
        CompletableFuture.runAsync(lock::lock, thread)
                .thenRunAsync(lock::unlock, thread)
                .join();
        blocker = other.client.getMutex("x").tryAcquire().orElseThrow();
        next = CompletableFuture.runAsync(lock::lock, thread).thenApplyAsync(locked -> lock.currentLease(), thread);
        await().until(() -> world.table.inspect("x", 0, 1).queue().size() == 1);
        world.advance(ZERO);
        looper.sent.clear();
    }

    @Test
    void itStartsWithNoRoundTripAndSoonHasAWholeLease() {
        release();
        Lease lease = next.join();

        assertThat(looper.sent).isEmpty();
        assertThat(lease.token()).isGreaterThan(blocker.token());
        assertThat(lease.remaining())
                .isLessThan(world.table.holder("x").orElseThrow().remaining().orElseThrow());
        world.advance(ofMillis(50));
        assertThat(lease.remaining()).isGreaterThan(ofSeconds(29));
    }

    @Test
    void afterALongerWaitItClaimsAWholeLeaseFirst() {
        world.advance(ofMillis(100));
        release();

        assertThat(next.join().remaining()).isGreaterThan(ofSeconds(29));
    }

    @Test
    void anOfferThatIsLostIsFoundByTheNextRequest() {
        looper.deaf = true;
        release();
        world.advance(ofMillis(750));

        assertThat(next.join().remaining()).isGreaterThan(ofSeconds(29));
    }

    @Test
    void anOfferToADeadWaiterLapsesWithItsPlaceAndIsOfNoUseLater() {
        looper.trips = () -> new Trip(null, ofMillis(1600));
        CompletableFuture<Lease> behind = other.client.getMutex("x").acquireAsync();
        release();

        world.advance(ofMillis(1501));
        assertThat(behind).isCompleted();
        world.advance(ofMillis(500));
        assertThat(world.table.holder("x").orElseThrow().token())
                .hasValue(behind.join().token());
        assertThat(next).isNotDone();
    }

    private void release() {
        blocker.close();
        world.advance(ZERO);
    }
}
