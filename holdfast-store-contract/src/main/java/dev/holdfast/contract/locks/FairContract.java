package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Strict order of arrival. */
@SuppressWarnings("LockNotBeforeTry")
public abstract class FairContract extends ContractBase {
    private static final LockOptions FAIR = LockOptions.defaults().withFairness(true);

    @Test
    void threadsAreServedInOrderOfArrivalAcrossClientsHoweverLongTheyWait() {
        List<Holdfast> arrivals = List.of(a, b, a, a, b, b, a);
        List<Integer> served = new CopyOnWriteArrayList<>();
        List<Caller<Boolean>> callers = new ArrayList<>();
        Lease held = take(a);
        for (Holdfast client : arrivals) {
            int arrival = callers.size();
            callers.add(Caller.run(() -> {
                DistributedLock lock = client.getFairLock(name, SHORT);
                lock.lock();
                served.add(arrival);
                lock.unlock();
            }));
            awaitPlaces(callers.size());
        }
        // Longer than a lease, and than a place that nobody keeps.
        throughout(ofMillis(1700), () -> assertThat(served).isEmpty());

        held.close();

        callers.forEach(Caller::result);
        assertThat(served).containsExactly(0, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void aHolderThatAsksAgainGoesBehindThoseWhoWait() {
        DistributedLock lock = a.getFairLock(name);
        lock.lock();
        CompletableFuture<Lease> waiter = queueAt(1, b.getMutex(name, FAIR));

        lock.unlock();

        assertThat(lock.tryLock()).isFalse();
        resultOf(waiter).close();
    }

    @Test
    void thoseWhoGiveUpLeaveTheOrderOfTheRest() {
        Lease held = take(a);
        CompletableFuture<Lease> leaver = queueAt(1, a.getMutex(name, FAIR));
        CompletableFuture<Lease> second = queueAt(2, b.getMutex(name, FAIR));
        CompletableFuture<Lease> third = queueAt(3, a.getMutex(name, FAIR));
        leaver.cancel(false);
        awaitPlaces(2);

        held.close();

        Lease next = resultWithin(PROMPTLY, second);
        assertThat(third).isNotDone();
        next.close();
        resultWithin(PROMPTLY, third).close();
    }

    @Test
    void itIsReentrantAndIsThePlainLockOfItsName() {
        DistributedLock fair = a.getFairLock(name);
        fair.lock();
        long token = fair.currentLease().token();
        CompletableFuture<Lease> waiter = queueAt(1, b.getMutex(name, FAIR));

        assertThat(fair.tryLock()).isTrue();
        assertThat(a.getLock(name).getHoldCount()).isEqualTo(2);
        assertThat(fair.currentLease().token()).isEqualTo(token);
        fair.unlock();
        assertThat(b.getLock(name).tryLock()).isFalse();
        fair.unlock();
        resultOf(waiter).close();
    }
}
