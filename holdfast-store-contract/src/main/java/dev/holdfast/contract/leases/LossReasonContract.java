package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.spi.RevocableStore;
import org.junit.jupiter.api.Test;

/** Each way to lose a lease: the holder is told once, and others can go on. */
public abstract class LossReasonContract extends ContractBase {

    @Test
    void aFixedLeaseRunsOut() {
        Lease lease = take(a, fixed(ofMillis(500)));
        assertAnnounced(lease, Losses.of(lease), Reason.DEADLINE_PASSED);
    }

    @Test
    void aRenewalFindsTheLockGone() {
        Lease lease = take(a, SHORT);
        Losses losses = Losses.of(lease);
        store.delete(name);
        assertAnnounced(lease, losses, Reason.GONE_FROM_STORE);
    }

    @Test
    void aReleaseFindsTheLockGone() {
        Lease lease = take(a);
        Losses losses = Losses.of(lease);
        store.delete(name);

        Losses.assertLost(Reason.GONE_FROM_STORE, lease::close);
        assertAnnounced(lease, losses, Reason.GONE_FROM_STORE);
    }

    @Test
    @Needs(RevocableStore.class)
    void anotherClientRevokes() throws InterruptedException {
        Lease lease = a.getMutex(name).ownedBy("job-7").acquire();
        Losses losses = Losses.of(lease);
        assertThat(b.getMutex(name).release("job-7")).isTrue();
        assertAnnounced(lease, losses, Reason.REVOKED);
    }

    @Test
    void theMaximumHoldOfTheLockIsReached() {
        Stopwatch watch = new Stopwatch();
        Lease lease = take(a, SHORT.withMaxHoldTime(ofMillis(1200)));
        Losses losses = Losses.of(lease);

        losses.await(Reason.MAX_HOLD_REACHED);
        assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofMillis(1200));
        assertAnnounced(lease, losses, Reason.MAX_HOLD_REACHED);
    }

    @Test
    void theMaximumHoldOfTheClientIsReached() {
        Lease lease = take(clients.connect(builder -> builder.maxHoldTime(ofMillis(100))));
        assertAnnounced(lease, Losses.of(lease), Reason.MAX_HOLD_REACHED);
    }

    @Test
    void theOwningThreadEnds() {
        DistributedLock lock = a.getLock(name, SHORT);
        Lease lease = Caller.call(() -> {
                    assertThat(lock.tryLock()).isTrue();
                    return lock.currentLease();
                })
                .result();
        assertAnnounced(lease, Losses.of(lease), Reason.OWNER_THREAD_DIED);
    }

    @Test
    void theClientIsClosed() {
        Lease lease = take(a);
        Losses losses = Losses.of(lease);
        a.close();
        assertAnnounced(lease, losses, Reason.CLIENT_CLOSED);
    }

    private void assertAnnounced(Lease lease, Losses losses, Reason reason) {
        losses.awaitWithin(PROMPTLY, reason);
        assertThat(lease.isValid()).isFalse();
        assertThat(lease.remaining()).isZero();
        Losses.assertLost(reason, lease::checkValid);
        assertPromptlyFreeFor(b);

        // Closing would be a second occasion to announce it.
        a.close();
        assertThat(losses.told()).singleElement().satisfies(loss -> {
            assertThat(loss.name()).isEqualTo(name);
            assertThat(loss.token()).isEqualTo(lease.token());
        });
    }
}
