package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Stopwatch;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every kind of lease has in common with a mutex's. A mutex on the same name conflicts with each. */
public abstract class LeasableContract extends ContractBase {

    @Test
    void everyKindOutlivesItsLeaseTimeUnlessItIsFixed() {
        List<Lease> renewed = new ArrayList<>();
        List<Losses> fixed = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            renewed.add(take(kind.of(a, name + kind, SHORT)));
            fixed.add(Losses.of(take(kind.of(a, name + kind + ":fixed", fixed(SHORT_LEASE)))));
        }

        throughout(ofMillis(1500), () -> renewed.forEach(Lease::checkValid));

        fixed.forEach(losses -> losses.await(Reason.DEADLINE_PASSED));
        for (Kind kind : Kind.values()) {
            assertThat(b.getMutex(name + kind).tryAcquire()).as("%s", kind).isEmpty();
        }
        renewed.forEach(Lease::close);
    }

    @Test
    void everyKindIsToldOnceThatItIsGone() {
        List<Lease> leases = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            leases.add(take(kind.of(a, name + kind, SHORT)));
            store.delete(name + kind);
        }

        for (Lease lease : leases) {
            Losses.of(lease).await(Reason.GONE_FROM_STORE);
            assertThat(lease.isValid()).isFalse();
            Losses.assertLost(Reason.GONE_FROM_STORE, lease::close);
        }
    }

    @Test
    void tokensRiseAcrossKindsAndClients() {
        List<Long> tokens = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (Holdfast client : List.of(a, b)) {
                try (Lease lease = take(of(kind, client))) {
                    tokens.add(lease.token(name));
                }
            }
        }

        assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource
    void aWaitThatIsTimedOutInterruptedOrCancelledLeavesNothing(Kind kind) throws InterruptedException {
        Leasable busy = of(kind, a);
        try (Lease held = take(b)) {
            assertThat(busy.tryAcquire()).isEmpty();
            Stopwatch watch = new Stopwatch();
            assertThat(busy.tryAcquire(ofMillis(30))).isEmpty();
            assertThat(watch.elapsed()).isGreaterThanOrEqualTo(ofMillis(30));
            assertThatThrownBy(() -> busy.acquire(ofMillis(10)))
                    .isInstanceOfSatisfying(LockTimeoutException.class, e -> {
                        assertThat(e.name()).isEqualTo(name);
                        assertThat(e.holder().orElseThrow().token()).hasValue(held.token());
                    });
            assertThat(failureOf(busy.acquireAsync(ofMillis(10)))).isInstanceOf(LockTimeoutException.class);
            awaitPlaces(0);

            Caller<Lease> caller = Caller.call(busy::acquire);
            awaitPlaces(1);
            caller.interrupt();
            assertThat(caller.failure()).isInstanceOf(InterruptedException.class);
            awaitPlaces(0);

            queueAt(1, busy).cancel(false);
            awaitPlaces(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWaiterIsServedOnReleaseAndRunsItsBodyUnderTheLease(Kind kind) {
        Lease held = take(b);
        CompletableFuture<Long> work = new CompletableFuture<>();
        CompletableFuture<Lease> started = new CompletableFuture<>();
        CompletableFuture<Long> result = of(kind, a).callAsync(WAIT_LIMIT, lease -> {
            started.complete(lease);
            return work;
        });
        awaitPlaces(1);
        assertThat(started).isNotDone();

        held.close();
        Lease lease = resultWithin(PROMPTLY, started);
        assertThat(lease.token(name)).isGreaterThan(held.token());
        assertBusyFor(b);
        lease.extend(ofMinutes(5));
        assertThat(lease.remaining()).isGreaterThan(assured(ofMinutes(5)).dividedBy(2));
        work.complete(7L);

        assertThat(resultOf(result)).isEqualTo(7L);
        assertThat(lease.isValid()).isFalse();
        assertFreeFor(b);
    }

    @Test
    void closingAClientTellsEveryKindOfHolderAndFailsEveryKindOfWaiter() {
        List<Losses> holders = new ArrayList<>();
        List<CompletableFuture<Lease>> waiters = new ArrayList<>();
        Lease held = take(b);
        for (Kind kind : Kind.values()) {
            holders.add(Losses.of(take(kind.of(a, name + kind, LockOptions.defaults()))));
            waiters.add(of(kind, a).acquireAsync());
        }
        // The write side and the multi-lock share their client's place.
        awaitPlaces(waiters.size() - 1);

        a.close();

        holders.forEach(losses -> losses.await(Reason.CLIENT_CLOSED));
        waiters.forEach(waiter -> assertThat(failureOf(waiter)).isInstanceOf(IllegalStateException.class));
        held.close();
    }

    private Leasable of(Kind kind, Holdfast client) {
        return kind.of(client, name, LockOptions.defaults());
    }

    enum Kind {
        FAIR,
        READ,
        WRITE,
        PERMITS,
        MULTI;

        Leasable of(Holdfast client, String name, LockOptions options) {
            return switch (this) {
                case FAIR -> client.getMutex(name, options.withFairness(true));
                case READ -> client.getReadWriteLock(name, options).readSide();
                case WRITE -> client.getReadWriteLock(name, options).writeSide();
                case PERMITS -> client.getSemaphore(name, 3, options).permits(2);
                // The other name sorts first, so it is held while this one is waited for.
                case MULTI -> client.getMultiLock(List.of(name, "before:" + name), options);
            };
        }
    }
}
