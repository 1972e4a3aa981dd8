package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Stopwatch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Closing a client, at once or with a grace period. */
public abstract class CloseContract extends ContractBase {

    @Test
    void failsTheWaitersAndTakesThemOutOfTheQueue() {
        Lease held = take(b);
        Caller<Boolean> blocking = Caller.run(a.getLock(name)::lock).parked();
        CompletableFuture<Lease> async = queueUp(a.getMutex(name));

        a.close();
        assertThat(blocking.failure())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(name, "closed");
        assertThat(failureOf(async)).isInstanceOf(IllegalStateException.class);
        held.close();
        assertFreeFor(b);
    }

    @Test
    void tellsTheHolderBeforeItReleases() {
        Lease lease = take(a);
        CompletableFuture<Boolean> lockedWhenTold = new CompletableFuture<>();
        lease.onLost(
                loss -> lockedWhenTold.complete(b.getMutex(name).tryAcquire().isEmpty()));

        a.close();
        assertThat(lockedWhenTold).isCompletedWithValue(true);
        assertFreeFor(b);
        Losses.assertLost(Reason.CLIENT_CLOSED, lease::close);
    }

    @Test
    void aClosedClientRefusesEveryCallButClose() {
        DistributedLock lock = a.getLock(name);
        Mutex mutex = a.getMutex(name);
        a.close();

        List<Caller.Action> calls = List.of(
                lock::lock,
                lock::tryLock,
                lock::isLocked,
                mutex::acquire,
                mutex::tryAcquire,
                mutex::holder,
                () -> mutex.release("job-7"));
        assertThat(calls)
                .allSatisfy(call ->
                        assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("closed"));
        assertThat(failureOf(mutex.acquireAsync())).isInstanceOf(IllegalStateException.class);
        assertThatCode(a::close).doesNotThrowAnyException();
    }

    @Test
    void aListenerMayCloseTheClient() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        take(a, fixed(ofMillis(300))).onLost(loss -> {
            a.close();
            closed.complete(true);
        });

        assertThat(resultOf(closed)).isTrue();
        assertPromptlyFreeFor(b);
    }

    @Test
    void aGracePeriodRenewsForHoldersAndEndsWhenTheyFinish() {
        Lease lease = take(a, SHORT);
        CompletableFuture<Lease> waiter = queueUp(a.getMutex(name));
        Caller<Boolean> closing = Caller.run(() -> a.close(ofSeconds(60)));

        assertThat(failureOf(waiter)).isInstanceOf(IllegalStateException.class);
        assertThatIllegalStateException().isThrownBy(a.getMutex(name + ":other")::tryAcquire);
        throughout(SHORT_LEASE.plusMillis(200), lease::checkValid);
        assertThat(closing.outcome()).isNotDone();

        lease.close();
        closing.result();
        assertFreeFor(b);
    }

    @Test
    void aHolderThatOutstaysTheGracePeriodLosesItsLease() {
        Losses losses = Losses.of(take(a));
        Stopwatch watch = new Stopwatch();
        a.close(ofMillis(300));

        assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofMillis(300));
        assertThat(losses.told()).extracting(LeaseLoss::reason).containsExactly(Reason.CLIENT_CLOSED);
        assertFreeFor(b);
    }

    @Test
    void closingInTheMidstOfContentionStrandsNoThreadAndNoLock() {
        AtomicInteger turns = new AtomicInteger();
        List<Caller<Boolean>> workers = IntStream.range(0, 8)
                .mapToObj(i -> Caller.run(() -> {
                    Mutex mutex = a.getMutex(name + ":" + i % 4);
                    while (true) {
                        mutex.run(WAIT_LIMIT, lease -> turns.incrementAndGet());
                    }
                }))
                .toList();
        eventually(() -> assertThat(turns).hasValueGreaterThan(200));

        a.close();
        assertThat(workers)
                .allSatisfy(worker -> assertThat(worker.failure())
                        .isInstanceOfAny(IllegalStateException.class, LeaseLostException.class));
        assertThat(store.lockResidue()).isEmpty();
    }
}
