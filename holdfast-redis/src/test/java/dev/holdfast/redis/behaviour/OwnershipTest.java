package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A lease belongs to its handle, and a lock to its thread. */
@SuppressWarnings("LockNotBeforeTry")
class OwnershipTest extends Scenario {

    @Test
    void aLeaseTakenOnOneThreadIsReleasedOnAnother() {
        Lease lease = Caller.call(() -> take(direct)).result();
        assertHeld(lease);

        Caller.run(lease::close).result();
        assertThat(isHeldInRedis()).isFalse();
    }

    @Test
    void theSecondOfTwoAsyncAcquiresFromOneThreadWaits() {
        Mutex mutex = direct.getMutex(NAME);
        CompletableFuture<Lease> first = mutex.acquireAsync();
        CompletableFuture<Lease> second = mutex.acquireAsync();

        try (Lease lease = resultOf(first)) {
            throughout(ofMillis(200), () -> assertThat(second).isNotDone());
        }
        try (Lease lease = resultWithin(PROMPTLY, second)) {
            assertThat(lease.token()).isGreaterThan(resultOf(first).token());
        }
    }

    @Test
    void theThreeWrongUnlocksHaveThreePlainMessages() {
        DistributedLock lock = direct.getLock(NAME);
        lock.lock();
        Throwable neverHeld = Caller.run(lock::unlock).failure();
        assertHeld(lock.currentLease());
        lock.unlock();
        Throwable twice = catchThrowable(lock::unlock);
        lock.lock();
        store.delete(NAME);
        Throwable afterLoss = catchThrowable(lock::unlock);

        assertThat(neverHeld)
                .isExactlyInstanceOf(IllegalMonitorStateException.class)
                .hasMessageContainingAll(NAME, "does not hold it");
        assertThat(twice)
                .isExactlyInstanceOf(IllegalMonitorStateException.class)
                .hasMessageContainingAll(NAME, "already unlocked");
        assertThat(afterLoss)
                .isInstanceOf(LeaseLostException.class)
                .hasMessageContainingAll(NAME, "was lost", "gone from the store");
    }
}
