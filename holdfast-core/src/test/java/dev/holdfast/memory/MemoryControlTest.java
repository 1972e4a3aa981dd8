package dev.holdfast.memory;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.client.Client;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"memory:", "memory:shop?clock=manual"})
class MemoryControlTest {
    private final String uri;

    @AutoClose
    private final Holdfast holdfast;

    private final MemoryControl control;
    private final Mutex mutex;
    private final List<LeaseLoss> losses = new CopyOnWriteArrayList<>();

    MemoryControlTest(String uri) {
        this.uri = uri;
        holdfast = Holdfast.connect(uri);
        control = MemoryControl.of(holdfast);
        mutex = holdfast.getMutex("stock");
    }

    @Test
    void advancingRenewsOnTheWay() throws InterruptedException {
        Lease lease = watchedLease();

        control.advance(ofMinutes(90));

        assertThat(lease.isValid()).isTrue();
        assertThat(losses).isEmpty();
    }

    @Test
    void pausingLosesTheLease() throws InterruptedException {
        watchedLease();

        control.pause(ofSeconds(31));

        assertLost(Reason.DEADLINE_PASSED);
    }

    @Test
    void revokingTellsTheHolderAtOnce() throws InterruptedException {
        watchedLease();

        assertThat(control.forceRelease("stock")).isTrue();

        assertLost(Reason.REVOKED);
        assertThat(control.forceRelease("stock")).isFalse();
    }

    @Test
    void aDeletionIsNoticedAtTheNextRenewal() throws InterruptedException {
        Lease lease = watchedLease();

        control.delete("stock");
        assertThat(lease.isValid()).isTrue();
        control.advance(ofSeconds(10));

        assertLost(Reason.GONE_FROM_STORE);
    }

    @Test
    void aLockHeldElsewhereIsBusyUntilRevoked() {
        control.holdElsewhere("stock");
        CompletableFuture<Lease> impatient = mutex.acquireAsync(ofMinutes(1));
        CompletableFuture<Lease> patient = mutex.acquireAsync();

        control.advance(ofMinutes(2));

        assertThatThrownBy(() -> impatient.getNow(null))
                .hasCauseInstanceOf(LockTimeoutException.class)
                .hasMessageContaining("elsewhere");
        assertThat(patient).isNotDone();
        assertThatThrownBy(() -> control.holdElsewhere("stock")).hasMessageContaining("busy");
        control.forceRelease("stock");
        assertThat(patient).isCompleted();
    }

    @Test
    void aLockHeldElsewhereForAWhileLapses() {
        control.holdElsewhere("stock", ofMinutes(5));
        CompletableFuture<Lease> waiting = mutex.acquireAsync();

        control.advance(ofMinutes(4));
        assertThat(waiting).isNotDone();
        control.advance(ofSeconds(61));

        assertThat(waiting).isCompleted();
    }

    @Test
    void anOutageEndsCallsWithNoWaitAtOnceAndLeavesNothingToUndo() throws InterruptedException {
        Lease lease = watchedLease();
        control.setReachable(false);

        assertThatThrownBy(holdfast.getMutex("other")::tryAcquire).isInstanceOf(StoreUnavailableException.class);
        assertThatThrownBy(mutex::holder).isInstanceOf(StoreUnavailableException.class);
        lease.close();
        assertThat(((Client) holdfast).busyNames()).isOne();

        control.setReachable(true);
        control.advance(ofSeconds(1));
        assertThat(mutex.holder()).isEmpty();
    }

    @Test
    void clientsShareLocksOnlyUnderOneName() throws InterruptedException {
        watchedLease();

        try (Holdfast same = Holdfast.connect(uri);
                Holdfast other = Holdfast.connect("memory:other")) {
            assertThat(same.getMutex("stock").tryAcquire()).isEmpty();
            assertThat(other.getMutex("stock").tryAcquire()).isPresent();
        }
    }

    @Test
    void aStoreEndsWithItsLastClient() {
        control.holdElsewhere("stock");
        holdfast.close();

        try (Holdfast next = Holdfast.connect(uri)) {
            assertThat(next.getMutex("stock").tryAcquire()).isPresent();
        }
    }

    private Lease watchedLease() throws InterruptedException {
        Lease lease = mutex.acquire();
        lease.onLost(losses::add);
        return lease;
    }

    private void assertLost(Reason reason) {
        assertThat(losses).extracting(LeaseLoss::reason).containsExactly(reason);
        assertThat(mutex.holder()).isEmpty();
    }
}
