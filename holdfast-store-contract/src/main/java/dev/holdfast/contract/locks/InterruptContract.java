package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Interrupts behave as in {@code ReentrantLock}. Each call has a thread of its own, so that no flag leaks. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class InterruptContract extends ContractBase {

    @Test
    void theInterruptibleFormsRefuseAThreadThatIsAlreadyInterrupted() {
        for (Caller.Action form : interruptibleForms()) {
            Caller.run(() -> {
                        Thread.currentThread().interrupt();
                        assertInterrupted(form);
                    })
                    .result();
            assertFreeFor(b);
        }
    }

    @Test
    void theInterruptibleFormsStopWaitingAndGiveUpTheirPlace() {
        try (Lease held = take(b)) {
            for (Caller.Action form : interruptibleForms()) {
                Caller<Boolean> waiter =
                        Caller.run(() -> assertInterrupted(form)).parked();
                awaitPlace(a.getMutex(name));

                waiter.interrupt();
                resultWithin(PROMPTLY, waiter.outcome());
                within(PROMPTLY, () -> assertThat(busyNames(a)).isZero());
            }
        }
        assertFreeFor(b);
    }

    @Test
    void anInterruptComesBeforeReentry() {
        DistributedLock lock = a.getLock(name);
        Caller.run(() -> {
                    lock.lock();
                    Thread.currentThread().interrupt();
                    assertInterrupted(lock::lockInterruptibly);
                    assertThat(lock.getHoldCount()).isOne();
                    lock.unlock();
                })
                .result();
    }

    @Test
    void theOtherCallsWorkWithTheFlagSetAndKeepIt() {
        DistributedLock lock = a.getLock(name);
        Caller<Boolean> caller = Caller.call(() -> {
            Thread.currentThread().interrupt();
            lock.lock();
            ifInspectable(() -> assertThat(lock.isLocked()).isTrue());
            lock.currentLease().extend(ofSeconds(60));
            lock.unlock();
            assertThat(lock.tryLock()).isTrue();
            lock.unlock();
            assertFreeFor(a);
            a.close();
            return Thread.interrupted();
        });

        assertThat(caller.result()).as("interrupt flag").isTrue();
        assertFreeFor(b);
    }

    @Test
    void lockKeepsItsPlaceThroughAnInterrupt() {
        Lease held = take(b);
        DistributedLock lock = a.getLock(name);
        Caller<Boolean> waiter = Caller.call(() -> {
                    lock.lock();
                    lock.unlock();
                    return Thread.interrupted();
                })
                .parked();
        CompletableFuture<Lease> later = queueUp(a.getMutex(name));

        waiter.interrupt();
        waiter.parked();
        held.close();
        try (Lease lease = resultOf(later)) {
            assertThat(waiter.result()).as("interrupt flag").isTrue();
        }
    }

    private List<Caller.Action> interruptibleForms() {
        DistributedLock lock = a.getLock(name);
        Mutex mutex = a.getMutex(name);
        return List.of(
                lock::lockInterruptibly,
                () -> lock.tryLock(60, SECONDS),
                () -> lock.tryLock(60, 30, SECONDS),
                mutex::acquire,
                () -> mutex.acquire(ofSeconds(60)),
                () -> mutex.tryAcquire(ofSeconds(60)),
                () -> mutex.run(ofSeconds(60), Lease::checkValid));
    }

    private static void assertInterrupted(Caller.Action form) {
        assertThatThrownBy(form::run).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).as("interrupt flag").isFalse();
    }
}
