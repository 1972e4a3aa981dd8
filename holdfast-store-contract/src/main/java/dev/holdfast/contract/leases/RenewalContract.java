package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How long leases last. */
public abstract class RenewalContract extends ContractBase {

    @Test
    void aLeaseLastsThirtySecondsByDefault() {
        try (Lease lease = take(a)) {
            assertThat(lease.remaining()).isBetween(ofSeconds(25), ofSeconds(30));
        }
    }

    @Test
    void aHolderOutlivesItsLeaseTimeAndKeepsItsToken() {
        Holdfast brief = clients.connect(builder -> builder.leaseTime(SHORT_LEASE));
        try (Lease lease = take(brief)) {
            throughout(SHORT_LEASE.multipliedBy(2), () -> {
                assertThat(lease.remaining()).isPositive().isLessThan(SHORT_LEASE);
                assertThat(holderSeenBy(b, name).token()).hasValue(lease.token());
            });
        }
    }

    @Test
    void aHolderNeverCountsOnMoreTimeThanTheStoreGives() {
        try (Lease lease = take(a, fixed(ofSeconds(10)))) {
            LockHolder holder = holderSeenBy(b, name);
            assertThat(lease.remaining()).isLessThan(ofSeconds(10));
            assertTimeLeft(holder, lease.remaining().plusNanos(1), ofSeconds(10));
        }
    }

    @Test
    void theLockFormsWithALeaseTimeAreNotRenewed() throws InterruptedException {
        DistributedLock first = a.getLock(name);
        DistributedLock second = b.getLock(name);
        first.lock(300, MILLISECONDS);

        assertThat(second.tryLock(WAIT_LIMIT.toMillis(), 300, MILLISECONDS)).isTrue();
        assertThat(first.isHeldByCurrentThread()).isFalse();
        assertPromptlyFreeFor(a);
        Losses.assertLost(Reason.DEADLINE_PASSED, first::unlock);
        Losses.assertLost(Reason.DEADLINE_PASSED, second::unlock);
    }

    @Test
    void eachWaiterOfOneClientGetsItsOwnSettings() {
        Lease held = take(b);
        List<Duration> lengths = List.of(ofSeconds(30), ofSeconds(10), ofSeconds(60), ofSeconds(20));
        List<CompletableFuture<Duration>> remaining = lengths.stream()
                .map(length -> queueUp(a.getMutex(name, LockOptions.defaults().withLeaseTime(length)))
                        .thenApply(lease -> {
                            try (lease) {
                                return lease.remaining();
                            }
                        }))
                .toList();
        held.close();

        for (int i = 0; i < lengths.size(); i++) {
            Duration assured = assured(lengths.get(i));
            assertThat(resultOf(remaining.get(i))).isBetween(assured.minusSeconds(5), assured);
        }
    }
}
