package dev.holdfast.engine.locks;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.memory.MemoryControl;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** What a thread meets when it goes on using a lock whose lease it has lost. */
@SuppressWarnings("LockNotBeforeTry")
class LostHoldTest {
    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:lost-hold?clock=manual");

    private final MemoryControl control = MemoryControl.of(holdfast);
    private final DistributedLock lock = holdfast.getLock("x");

    @Test
    void reentryIsRefusedAndEveryUnlockReportsTheLoss() {
        lock.lock();
        lock.lock();
        control.forceRelease("x");

        assertThatThrownBy(lock::lock).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(lock::unlock).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(lock::unlock).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(lock::unlock).hasMessageContaining("already unlocked");
    }

    @RepeatedTest(20)
    void theInterruptNeverComesAfterTheThreadHasSeenTheLoss() {
        DistributedLock interrupting =
                holdfast.getLock("x", LockOptions.defaults().withInterruptOnLoss(true));
        interrupting.lock();

        CompletableFuture<Boolean> revoked = CompletableFuture.supplyAsync(() -> control.forceRelease("x"));
        while (interrupting.isHeldByCurrentThread()) {
            Thread.onSpinWait();
        }

        assertThat(Thread.interrupted()).isTrue();
        assertThat(revoked.join()).isTrue();
        assertThat(Thread.interrupted()).as("a second interrupt").isFalse();
    }

    @Test
    void aThreadThatSawTheLossAndSkippedItsUnlockCanLockAgain() {
        lock.lock();
        control.forceRelease("x");
        assertThat(lock.isHeldByCurrentThread()).isFalse();

        lock.lock();
        assertThat(lock.getHoldCount()).isOne();
        lock.unlock();

        assertThat(lock.isLocked()).isFalse();
        assertThatThrownBy(lock::unlock).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void aFixedLeaseThatWasLeftToRunOutCanBeTakenAgain() throws InterruptedException {
        lock.lock(1, SECONDS);
        long first = lock.currentLease().token();
        control.advance(ofSeconds(1));

        assertThat(lock.tryLock(0, 1, SECONDS)).isTrue();

        assertThat(lock.currentLease().token()).isGreaterThan(first);
    }

    @Test
    void fixedLeasesThatAreNeverUnlockedDoNotPileUp() {
        lock.lock();
        for (int i = 0; i < 1000; i++) {
            holdfast.getLock("once:" + i).lock(1, SECONDS);
            control.advance(ofSeconds(1));
        }

        assertThatThrownBy(holdfast.getLock("once:0")::unlock).hasMessageContaining("does not hold");
        assertThatThrownBy(holdfast.getLock("once:999")::unlock).isInstanceOf(LeaseLostException.class);
        assertThat(lock.isHeldByCurrentThread()).isTrue();
    }
}
