package dev.holdfast.engine.locks;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A multi-lock's one wait and one lease, on a clock that moves only when told. */
class MultiLockTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();

    @Test
    void allNamesShareOneWait() {
        Lease x = hold("x");
        hold("y");
        CompletableFuture<Lease> request = a.client.getMultiLock("y", "x").acquireAsync(ofSeconds(10));

        world.advance(ofSeconds(8));
        x.close();
        world.advance(ofMillis(1_999));
        assertThat(request).isNotDone();
        world.advance(ofMillis(1));

        assertThatThrownBy(() -> request.getNow(null))
                .cause()
                .isInstanceOfSatisfying(
                        LockTimeoutException.class, e -> assertThat(e.name()).isEqualTo("y"));
        hold("x");
    }

    @Test
    void manyNamesOverASlowLinkAreTakenWithinTheSecondAfterTheWait() {
        a.trips = () -> new Trip(ofMillis(20), ofMillis(20));
        List<String> names = IntStream.range(0, 500).mapToObj(i -> "n" + i).toList();
        CompletableFuture<Lease> request = a.client.getMultiLock(names).acquireAsync(ZERO);

        world.advance(ofSeconds(1));

        assertThat(request.getNow(null).isValid()).isTrue();
    }

    @Test
    void aStoreThatSlowsDownHalfWayIsReportedWithinThatSecondAndNothingStaysHeld() {
        a.trips = () -> new Trip(ofMillis(300), ofMillis(300));
        CompletableFuture<Lease> request = a.client.getMultiLock("x", "y").acquireAsync(ZERO);

        world.advance(ofMillis(999));
        assertThatThrownBy(() -> request.getNow(null)).hasCauseInstanceOf(StoreUnavailableException.class);
        world.advance(ofSeconds(1));

        hold("x");
        hold("y");
    }

    @Test
    void aFixedLeaseCountsFromWhenAllNamesAreHeld() {
        Lease lease = takeAfterAMinute(LockOptions.defaults().withFixedLease(ofSeconds(10)));

        assertEndsAfter(ofMillis(9_800), lease, Reason.DEADLINE_PASSED);
    }

    @Test
    void theMaximumHoldTimeCountsFromWhenAllNamesAreHeld() {
        Lease lease = takeAfterAMinute(LockOptions.defaults().withMaxHoldTime(ofSeconds(10)));

        assertEndsAfter(ofSeconds(10), lease, Reason.MAX_HOLD_REACHED);
    }

    @Test
    void losingEveryNameAtOnceInterruptsTheCallerAndTellsEachListenerOnce() {
        LockOptions options = LockOptions.defaults().withInterruptOnLoss(true);
        Lease lease = a.client
                .getMultiLock(List.of("x", "y", "z"), options)
                .tryAcquire()
                .orElseThrow();
        List<Reason> losses = new CopyOnWriteArrayList<>();
        lease.onLost(loss -> {
            throw new IllegalStateException("A listener's own trouble");
        });
        lease.onLost(loss -> losses.add(loss.reason()));
        a.trips = () -> Trip.LOST;

        world.advance(ofMillis(29_600));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(losses).containsExactly(Reason.DEADLINE_PASSED);
    }

    @Test
    void noNameIsReleasedBeforeTheListenerHasReturned() {
        Lease lease = a.client.getMultiLock("x", "y").tryAcquire().orElseThrow();
        CompletableFuture<List<String>> sentMeanwhile = new CompletableFuture<>();
        lease.onLost(loss -> {
            // Gives the other name's listener thread time to go wrong.
            LockSupport.parkNanos(ofMillis(100).toNanos());
            sentMeanwhile.complete(List.copyOf(a.sent));
        });

        a.client.close();

        assertThat(sentMeanwhile.join()).doesNotContain("release");
    }

    private Lease takeAfterAMinute(LockOptions options) {
        Lease y = hold("y");
        CompletableFuture<Lease> request =
                a.client.getMultiLock(List.of("x", "y"), options).acquireAsync();
        world.advance(ofSeconds(1));
        long token = b.client.getMutex("x").holder().orElseThrow().token().orElseThrow();
        world.advance(ofSeconds(61));
        y.close();
        world.advance(ZERO);
        Lease lease = request.getNow(null);
        assertThat(lease.token("x")).as("the first name was kept throughout").isEqualTo(token);
        return lease;
    }

    private void assertEndsAfter(Duration time, Lease lease, Reason reason) {
        List<Reason> losses = new CopyOnWriteArrayList<>();
        lease.onLost(loss -> losses.add(loss.reason()));
        assertThat(lease.remaining()).isEqualTo(time);

        world.advance(time.minusMillis(1));
        assertThat(losses).isEmpty();
        world.advance(ofMillis(1));

        assertThat(losses).containsExactly(reason);
        hold("x");
        hold("y");
    }

    private Lease hold(String name) {
        return b.client.getMutex(name).tryAcquire().orElseThrow();
    }
}
