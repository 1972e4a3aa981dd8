package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.MultiLock;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.CriticalSection;
import dev.holdfast.contract.support.Losses;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Several names, all or nothing. */
public abstract class MultiLockContract extends ContractBase {
    private final String before = "before:" + name;
    private final String past = "past:" + name;

    @Test
    void itHoldsEveryNameWithATokenForEach() {
        MultiLock lock = a.getMultiLock(past, name, before, name);
        assertThat(lock.names()).containsExactly(before, name, past);

        try (Lease lease = take(lock)) {
            for (String each : lock.names()) {
                assertThat(holderSeenBy(b, each)).satisfies(holder -> {
                    assertThat(holder.token()).hasValue(lease.token(each));
                    assertThat(holder.thread()).hasValue(Thread.currentThread().getName());
                });
            }
            assertThat(lease.token()).isEqualTo(lease.token(before));
            assertThatIllegalArgumentException().isThrownBy(() -> lease.token("another"));
        }
        take(b.getMultiLock(lock.names())).close();
    }

    @Test
    void oneBusyNameLeavesTheOthersFree() {
        Lease held = take(b);

        assertThat(a.getMultiLock(before, name, past).tryAcquire()).isEmpty();

        take(b.getMultiLock(before, past)).close();
        held.close();
    }

    @Test
    void oppositeOrdersDoNotDeadlock() {
        List<MultiLock> locks = List.of(
                a.getMultiLock(before, name),
                b.getMultiLock(name, before),
                a.getMultiLock(past, name, before),
                b.getMultiLock(before, past));
        CriticalSection section = new CriticalSection();

        locks.stream()
                .map(lock -> Caller.run(() -> {
                    for (int round = 0; round < 10; round++) {
                        lock.run(WAIT_LIMIT, section::visit);
                    }
                }))
                .toList()
                .forEach(Caller::result);

        assertThat(section.visits()).isEqualTo(40);
    }

    @Test
    void cancelledHalfWayItKeepsNothing() {
        Lease held = take(b);
        CompletableFuture<Lease> request = queueAt(1, a.getMultiLock(before, name, past));
        assertThat(b.getMutex(before).tryAcquire()).isEmpty();

        request.cancel(false);
        held.close();

        resultWithin(PROMPTLY, b.getMultiLock(before, name, past).acquireAsync())
                .close();
    }

    @Test
    void aNameLostDuringTheWaitIsTakenAgain() {
        Lease held = take(b);
        CompletableFuture<Lease> request = queueAt(1, a.getMultiLock(List.of(before, name), SHORT));
        store.delete(before);
        Lease thief = resultOf(b.getMutex(before).acquireAsync());
        awaitPlaces(0);

        held.close();
        assertThat(request).isNotDone();
        thief.close();

        try (Lease lease = resultOf(request)) {
            assertThat(lease.token(before)).isGreaterThan(thief.token());
        }
    }

    @Test
    void losingOneNameIsToldOnceAndFreesTheRest() {
        Lease lease = take(a.getMultiLock(List.of(before, name, past), SHORT));
        Losses losses = Losses.of(lease);

        store.delete(name);

        resultOf(b.getMultiLock(before, past).acquireAsync()).close();
        losses.await(Reason.GONE_FROM_STORE);
        assertThat(losses.told()).extracting(LeaseLoss::name).containsExactly(name);
        Losses.assertLost(Reason.GONE_FROM_STORE, lease::checkValid);
    }

    @Test
    void aNameFoundMissingAtTheReleaseIsALoss() {
        Lease lease = take(a.getMultiLock(before, name));
        Losses losses = Losses.of(lease);
        store.delete(name);

        Losses.assertLost(Reason.GONE_FROM_STORE, lease::close);

        losses.await(Reason.GONE_FROM_STORE);
        lease.close();
    }
}
