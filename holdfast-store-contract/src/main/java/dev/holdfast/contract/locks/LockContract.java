package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Stopwatch;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock that a thread owns, and re-entry. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class LockContract extends ContractBase {

    @Test
    void excludesOtherClientsAndThreadsUntilUnlocked() {
        DistributedLock lock = a.getLock(name);
        lock.lock();

        assertThat(lock.isHeldByCurrentThread()).isTrue();
        assertThat(b.getLock(name).tryLock())
                .as("another client on the same thread")
                .isFalse();
        assertThat(Caller.call(lock::tryLock).result()).as("another thread").isFalse();
        assertThat(Caller.call(lock::isHeldByCurrentThread).result()).isFalse();
        ifInspectable(() -> assertThat(b.getLock(name).isLocked()).isTrue());

        lock.unlock();
        assertThat(lock.isHeldByCurrentThread()).isFalse();
        ifInspectable(() -> assertThat(b.getLock(name).isLocked()).isFalse());
        assertFreeFor(b);
    }

    @Test
    void everyFormReentersAndOnlyTheLastUnlockReleases() throws InterruptedException {
        DistributedLock lock = a.getLock(name);
        lock.lock();
        Lease outermost = lock.currentLease();

        lock.lock();
        lock.lockInterruptibly();
        lock.lock(5, SECONDS);
        assertThat(lock.tryLock()).isTrue();
        assertThat(lock.tryLock(0, SECONDS)).isTrue();
        assertThat(lock.tryLock(0, 5, SECONDS)).isTrue();

        for (int holds = 7; holds > 0; holds--) {
            assertThat(lock.getHoldCount()).isEqualTo(holds);
            assertThat(lock.currentLease()).isSameAs(outermost);
            assertBusyFor(b);
            lock.unlock();
        }
        assertThat(lock.getHoldCount()).isZero();
        assertThat(outermost.isValid()).isFalse();
        assertFreeFor(b);
    }

    @Test
    void reentryKeepsTheSettingsOfTheOutermostCall() {
        DistributedLock lock = a.getLock(name);
        lock.lock();
        lock.lock(50, MILLISECONDS);

        throughout(ofMillis(200), () -> assertBusyFor(b));
        assertThat(lock.getHoldCount()).isEqualTo(2);
        lock.unlock();
        lock.unlock();
    }

    @Test
    void twoObjectsForOneNameAreOneLock() {
        a.getLock(name).lock();
        assertThat(a.getLock(name, SHORT).tryLock()).isTrue();
        assertThat(a.getLock(name).getHoldCount()).isEqualTo(2);

        a.getLock(name).unlock();
        a.getLock(name).unlock();
        assertFreeFor(b);
    }

    @Test
    void aTimedTryOnABusyLockEndsWithinASecondOfItsWait() throws InterruptedException {
        try (Lease held = take(a)) {
            for (Holdfast client : List.of(a, b)) {
                Stopwatch watch = new Stopwatch();
                assertThat(client.getLock(name).tryLock(200, MILLISECONDS)).isFalse();
                assertThat(watch.elapsed()).isBetween(ofMillis(200), ofMillis(1200));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {20, Long.MAX_VALUE})
    void aTimedTrySucceedsWhenTheLockIsReleasedInTime(long seconds) {
        Lease held = take(a);
        DistributedLock lock = b.getLock(name);
        Caller<Boolean> waiter = Caller.run(() -> {
                    assertThat(lock.tryLock(seconds, SECONDS)).isTrue();
                    lock.unlock();
                })
                .parked();

        held.close();
        assertThat(resultWithin(PROMPTLY, waiter.outcome())).isTrue();
    }

    @Test
    void onlyTheOwningThreadCanEndTheLease() {
        DistributedLock lock = a.getLock(name);
        lock.lock();

        assertThat(Caller.run(lock::unlock).failure()).isExactlyInstanceOf(IllegalMonitorStateException.class);
        assertThat(Caller.call(lock::currentLease).failure()).isExactlyInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(b.getLock(name)::unlock).isExactlyInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(lock.currentLease()::close).isExactlyInstanceOf(IllegalMonitorStateException.class);
        assertThatThrownBy(lock.currentLease()::closeAsync).isExactlyInstanceOf(IllegalMonitorStateException.class);

        assertBusyFor(b);
        lock.unlock();
        assertThatThrownBy(lock::currentLease).isExactlyInstanceOf(IllegalMonitorStateException.class);
    }

    @Test
    void hasNoConditions() {
        assertThatThrownBy(a.getLock(name)::newCondition).isInstanceOf(UnsupportedOperationException.class);
    }
}
