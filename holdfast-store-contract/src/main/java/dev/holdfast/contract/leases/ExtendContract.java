package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Asking the store to keep a lease for longer. */
public abstract class ExtendContract extends ContractBase {

    @Test
    void aFixedLeaseOutlivesItsFirstTerm() {
        try (Lease lease = take(a, fixed(SHORT_LEASE))) {
            lease.extend(ofSeconds(60));

            throughout(SHORT_LEASE.plusMillis(100), lease::checkValid);
            assertBothSidesCountOnAMinute(lease);
        }
    }

    @Test
    void neitherAShorterExtensionNorARenewalShortensALease() {
        try (Lease lease = take(a, SHORT)) {
            lease.extend(ofSeconds(60));
            lease.extend(ofMillis(50));

            throughout(SHORT_LEASE.dividedBy(2), () -> assertBothSidesCountOnAMinute(lease));
        }
    }

    @Test
    void doesNotLiftTheMaximumHoldTime() {
        Lease lease = take(a, LockOptions.defaults().withMaxHoldTime(SHORT_LEASE));
        lease.extend(ofSeconds(60));

        assertThat(lease.remaining()).isLessThanOrEqualTo(SHORT_LEASE);
        Losses.of(lease).await(Reason.MAX_HOLD_REACHED);
        assertPromptlyFreeFor(b);
    }

    @Test
    void neverBringsALockBack() {
        Lease lease = take(a);
        store.delete(name);

        Losses.assertLost(Reason.GONE_FROM_STORE, () -> lease.extend(ofSeconds(60)));
        assertFreeFor(b);
    }

    @Test
    void isRefusedAfterRelease() {
        Lease lease = take(a);
        lease.close();

        assertThatThrownBy(() -> lease.extend(ofSeconds(60))).isExactlyInstanceOf(IllegalMonitorStateException.class);
        assertFreeFor(b);
    }

    private void assertBothSidesCountOnAMinute(Lease lease) {
        Duration assured = assured(ofSeconds(60));
        assertThat(lease.remaining()).isBetween(assured.minusSeconds(10), assured);
        assertTimeLeft(holderSeenBy(b, name), ofSeconds(50), ofSeconds(60));
    }
}
