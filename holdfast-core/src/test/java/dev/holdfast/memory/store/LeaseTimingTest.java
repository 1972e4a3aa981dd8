package dev.holdfast.memory.store;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The watchdog, to the millisecond, on the default lease of 30 s. */
class LeaseTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final List<Reason> losses = new CopyOnWriteArrayList<>();

    @Test
    void renewsEveryTenSecondsUntilReleased() {
        Lease lease = take(a, LockOptions.defaults());

        world.advance(ofMillis(9_999));
        assertThat(a.sent).containsExactly("acquire");
        world.advance(ofMillis(20_001));
        lease.close();
        world.advance(ofMinutes(5));

        assertThat(a.sent).containsExactly("acquire", "renew", "renew", "renew", "release");
        assertThat(world.clock.size()).isZero();
    }

    @Test
    void aLeaseTimeOfItsOwnIsRenewedAtTheClientsFraction() {
        Node often = world.addNode(new ClientBuilder().renewalInterval(ofSeconds(3)));
        take(often, LockOptions.defaults().withLeaseTime(ofSeconds(10)));

        world.advance(ofMillis(2_001));

        assertThat(often.sent).containsExactly("acquire", "renew", "renew");
    }

    @Test
    void theDeadlineCountsFromBeforeTheRequestLessTheMargin() {
        a.trips = () -> new Trip(ofSeconds(1), ofSeconds(2));
        CompletableFuture<Lease> lease = a.client.getMutex("x").acquireAsync();

        world.advance(ofSeconds(3));

        assertThat(lease.getNow(null).remaining()).isEqualTo(ofMillis(30_000 - 3_000 - 400));
    }

    @Test
    void aCutOffHolderIsToldBeforeTheStoreLetsGo() {
        take(a, LockOptions.defaults());
        a.trips = () -> Trip.LOST;

        world.advance(ofMillis(29_599));
        assertThat(losses).isEmpty();
        world.advance(ofMillis(1));

        assertThat(losses).containsExactly(Reason.DEADLINE_PASSED);
        assertThat(world.table.holder("x")).isPresent();
    }

    @Test
    void renewalIsRetriedUpToTheDeadline() {
        Lease lease = take(a, LockOptions.defaults());
        a.trips = () -> Trip.LOST;
        world.advance(ofMillis(29_400));

        a.trips = () -> Trip.INSTANT;
        world.advance(ofMinutes(1));

        assertThat(lease.isValid()).isTrue();
    }

    @Test
    void aRenewalConfirmedAfterTheDeadlineBringsNothingBack() {
        Lease lease = take(a, LockOptions.defaults());
        a.trips = () -> new Trip(ZERO, ofSeconds(20));

        world.advance(ofSeconds(31));

        assertThat(lease.isValid()).isFalse();
        assertThat(losses).containsExactly(Reason.DEADLINE_PASSED);
        assertThat(world.table.holder("x")).isEmpty();
        world.advance(ofSeconds(20));
    }

    @Test
    void aFixedLeaseIsNeverRenewedButCanBeExtended() {
        Lease lease = take(a, LockOptions.defaults().withFixedLease(ofMinutes(1)));
        world.advance(ofSeconds(50));
        assertThat(world.table.holder("x").orElseThrow().remaining()).contains(ofSeconds(10));

        lease.extend(ofSeconds(100));
        lease.extend(ofSeconds(1));
        world.advance(ofSeconds(98));
        assertThat(lease.isValid()).isTrue();
        assertThat(world.table.holder("x").orElseThrow().remaining()).contains(ofSeconds(2));
        world.advance(ofSeconds(1));

        assertThat(losses).containsExactly(Reason.DEADLINE_PASSED);
    }

    @Test
    void aFixedLeaseShorterThanTheRenewalIntervalCostsNoRequestWhileItLasts() {
        take(a, LockOptions.defaults().withFixedLease(ofSeconds(9)));

        world.advance(ofSeconds(9));

        assertThat(a.sent).containsExactly("acquire", "release");
    }

    @Test
    void aFixedLeaseThatTheStoreHasLostIsFoundWithinTheRenewalInterval() {
        Lease lease = take(a, LockOptions.defaults().withFixedLease(ofMinutes(10)));
        world.table.release("x", lease.id().substring(0, lease.id().lastIndexOf(':')));

        world.advance(ofSeconds(10));

        assertThat(losses).containsExactly(Reason.GONE_FROM_STORE);
    }

    @Test
    void renewalDoesNotUndoAnExtension() {
        Lease lease = take(a, LockOptions.defaults());
        lease.extend(ofMinutes(10));

        world.advance(ofMinutes(1));

        assertThat(lease.remaining()).isGreaterThan(ofMinutes(8));
        assertThat(world.table.holder("x").orElseThrow().remaining()).contains(ofMinutes(9));
    }

    @Test
    void theMaximumHoldEndsARenewedLease() {
        take(a, LockOptions.defaults().withMaxHoldTime(ofSeconds(45)));

        world.advance(ofMillis(44_999));
        assertThat(losses).isEmpty();
        world.advance(ofMillis(1));

        assertThat(losses).containsExactly(Reason.MAX_HOLD_REACHED);
        assertThat(world.table.holder("x")).isEmpty();
    }

    @Test
    void aDeadThreadLosesItsLockAtTheNextRenewal() throws InterruptedException {
        Thread owner = new Thread(() -> {
            a.client.getLock("x").lock();
            a.client.getLock("x").currentLease().onLost(this::note);
        });
        owner.start();
        owner.join();

        world.advance(ofSeconds(10));

        assertThat(losses).containsExactly(Reason.OWNER_THREAD_DIED);
        assertThat(a.sent).containsExactly("acquire", "release");
    }

    private Lease take(Node node, LockOptions options) {
        Lease lease = node.client.getMutex("x", options).tryAcquire().orElseThrow();
        lease.onLost(this::note);
        return lease;
    }

    private void note(LeaseLoss loss) {
        losses.add(loss.reason());
    }
}
