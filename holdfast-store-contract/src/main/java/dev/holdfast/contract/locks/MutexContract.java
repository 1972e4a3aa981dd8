package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Stopwatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock that a handle owns. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class MutexContract extends ContractBase {

    @Test
    void isNotReentrant() throws InterruptedException {
        try (Lease lease = a.getMutex(name).acquire()) {
            assertThat(lease.name()).isEqualTo(name);
            assertBusyFor(a);
            assertBusyFor(b);
        }
        assertFreeFor(b);
    }

    @Test
    void itAndTheLockOfItsNameExcludeEachOther() {
        DistributedLock lock = a.getLock(name);
        try (Lease lease = take(a)) {
            assertThat(lock.tryLock()).isFalse();
        }
        lock.lock();
        assertBusyFor(a);
        lock.unlock();
    }

    @Test
    void aLeaseOutlivesTheThreadThatTookIt() {
        Lease lease = Caller.call(a.getMutex(name, SHORT)::acquire).result();

        throughout(SHORT_LEASE, lease::checkValid);
        lease.close();
        assertFreeFor(b);
    }

    @Test
    void aClosedLeaseIsInvalidButNotLost() {
        Lease lease = take(a);
        Losses losses = Losses.of(lease);
        lease.close();

        assertThat(lease.isValid()).isFalse();
        assertThat(lease.remaining()).isZero();
        assertThatThrownBy(lease::checkValid).isExactlyInstanceOf(IllegalMonitorStateException.class);
        a.close();
        assertThat(losses.told()).isEmpty();
    }

    @Test
    void closingTwiceLeavesTheNextHolderAlone() {
        Lease first = take(a);
        first.close();
        try (Lease second = take(a)) {
            first.close();
            resultOf(first.closeAsync());

            assertThat(second.isValid()).isTrue();
            assertBusyFor(b);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1000})
    void aWaitOfZeroOrLessMakesOneAttempt(long millis) throws InterruptedException {
        try (Lease lease = a.getMutex(name).acquire(ofMillis(millis))) {
            Stopwatch watch = new Stopwatch();
            assertThat(b.getMutex(name).tryAcquire(ofMillis(millis))).isEmpty();
            assertThat(watch.elapsed()).isLessThan(ofSeconds(1));
        }
    }

    @Test
    void aTimedAcquireOfABusyMutexThrowsWithinASecondOfItsWait() {
        try (Lease held = take(a)) {
            Stopwatch watch = new Stopwatch();
            assertThatThrownBy(() -> b.getMutex(name).acquire(ofMillis(200)))
                    .isInstanceOfSatisfying(
                            LockTimeoutException.class,
                            e -> assertThat(e.name()).isEqualTo(name));
            assertThat(watch.elapsed()).isBetween(ofMillis(200), ofMillis(1200));
        }
    }
}
