package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** What a holder and its listeners see once a lease is lost. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class AfterLossContract extends ContractBase {
    private static final LockOptions DOOMED = LockOptions.defaults().withMaxHoldTime(ofMillis(300));

    @Test
    void aRenewalLeavesTheNextHoldersGrantAlone() {
        Lease lost = take(a, SHORT);
        Losses losses = Losses.of(lost);
        store.delete(name);

        try (Lease next = take(b)) {
            losses.await(Reason.GONE_FROM_STORE);
            Losses.assertLost(Reason.GONE_FROM_STORE, lost::close);
            eventually(() -> assertThat(busyNames(a)).isZero());

            LockHolder holder = holderSeenBy(a, name);
            assertThat(holder.token()).hasValue(next.token());
            assertTimeLeft(holder, SHORT_LEASE.plusMillis(1), DEFAULT_LEASE);
        }
    }

    @Test
    void onlyTheFirstCloseReportsTheLoss() {
        Lease lease = take(a, DOOMED);
        Losses.of(lease).await(Reason.MAX_HOLD_REACHED);

        assertThat(failureOf(lease.closeAsync()))
                .isInstanceOf(LeaseLostException.class)
                .hasMessageContaining(name);
        assertThatCode(lease::close).doesNotThrowAnyException();
    }

    @Test
    void aListenerAddedAfterTheLossIsStillTold() {
        Lease lease = take(a, DOOMED);
        eventually(() -> assertThat(lease.isValid()).isFalse());
        Losses.of(lease).await(Reason.MAX_HOLD_REACHED);
    }

    @Test
    void aListenerThatThrowsStopsNoOther() {
        Lease lease = take(a, DOOMED);
        lease.onLost(loss -> {
            throw new IllegalStateException("A bug in the listener");
        });

        Losses.of(lease).await(Reason.MAX_HOLD_REACHED);
        assertPromptlyFreeFor(b);
    }

    @Test
    void aListenerThatHangsBlocksNeitherTheLockNorOtherRenewals() throws InterruptedException {
        CompletableFuture<Boolean> unblock = new CompletableFuture<>();
        try (Lease other = a.getMutex(name + ":other", SHORT).acquire()) {
            take(a, DOOMED).onLost(loss -> resultOf(unblock));

            assertPromptlyFreeFor(b);
            throughout(SHORT_LEASE, other::checkValid);
        } finally {
            unblock.complete(true);
        }
    }

    @Test
    void reentryIntoALostLeaseFailsAndEveryUnlockSaysSo() {
        DistributedLock lock = a.getLock(name, SHORT);
        lock.lock();
        lock.lock();
        Lease lost = lock.currentLease();
        store.delete(name);
        Losses.of(lost).await(Reason.GONE_FROM_STORE);

        Losses.assertLost(Reason.GONE_FROM_STORE, lock::lock);
        assertThat(lock.getHoldCount()).isZero();
        assertThat(lock.currentLease()).isSameAs(lost);
        Losses.assertLost(Reason.GONE_FROM_STORE, lock::unlock);
        Losses.assertLost(Reason.GONE_FROM_STORE, lock::unlock);

        lock.lock();
        assertThat(lock.getHoldCount()).isOne();
        assertThat(lock.currentLease().token()).isGreaterThan(lost.token());
        lock.unlock();
    }

    @Test
    void aLossInterruptsTheOwnerIfAsked() {
        Caller<Boolean> owner = Caller.run(() -> {
            a.getMutex(name, DOOMED.withInterruptOnLoss(true)).acquire();
            new CountDownLatch(1).await();
        });
        assertThat(owner.failure()).isInstanceOf(InterruptedException.class);
    }

    @Test
    void aLossInterruptsNobodyByDefault() {
        Losses.of(take(a, DOOMED)).await(Reason.MAX_HOLD_REACHED);
        assertThat(Thread.interrupted()).isFalse();
    }
}
