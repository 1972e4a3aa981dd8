package dev.holdfast.contract.admin;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.RevocableStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Releasing by name and owner id, from any client. */
@Needs(RevocableStore.class)
public abstract class OwnerIdContract extends ContractBase {
    private static final String OWNER = "job-7";

    @Test
    void theRightIdReleasesFromAnotherClientOnce() throws InterruptedException {
        Losses losses = Losses.of(a.getMutex(name).ownedBy(OWNER).acquire());

        assertThat(b.getMutex(name).release(OWNER)).isTrue();
        assertThat(b.getMutex(name).release(OWNER)).isFalse();
        assertFreeFor(b);
        losses.await(Reason.REVOKED);
    }

    @Test
    void noOtherIdReleases() throws InterruptedException {
        try (Lease lease = a.getMutex(name).ownedBy(OWNER).acquire()) {
            for (String wrong : List.of("job-8", "job-", "job-77", "JOB-7", "job-7 ", "*", lease.id())) {
                assertThat(b.getMutex(name).release(wrong)).as(wrong).isFalse();
            }
            assertBusyFor(b);
        }
    }

    @Test
    void noIdReleasesALeaseThatHasNone() {
        try (Lease lease = take(a)) {
            assertThat(b.getMutex(name).release(lease.id())).isFalse();
            assertThat(a.getMutex(name).release(OWNER)).isFalse();
            assertBusyFor(b);
        }
    }

    @Test
    void aReleaseByTheClientThatHoldsEndsTheLeaseLikeAnyOther() throws InterruptedException {
        Lease lease = a.getMutex(name).ownedBy(OWNER).acquire();

        assertThat(a.getMutex(name).release(OWNER)).isTrue();
        Losses.of(lease).await(Reason.REVOKED);
        assertFreeFor(b);
    }

    @Test
    void leasesWithTheSameIdExcludeEachOther() throws InterruptedException {
        try (Lease lease = a.getMutex(name).ownedBy(OWNER).acquire()) {
            assertThat(a.getMutex(name).ownedBy(OWNER).tryAcquire()).isEmpty();
            assertThat(b.getMutex(name).ownedBy(OWNER).tryAcquire()).isEmpty();
        }
    }

    @Test
    void theIdFollowsTheLeaseWhenTheLockPassesWithinAClient() throws InterruptedException {
        Lease first = a.getMutex(name).ownedBy("first").acquire();
        CompletableFuture<Lease> second = a.getMutex(name).ownedBy("second").acquireAsync();
        CompletableFuture<Lease> third = a.getMutex(name).acquireAsync();
        first.close();
        resultOf(second).checkValid();

        assertThat(b.getMutex(name).release("first")).isFalse();
        assertThat(b.getMutex(name).release("second")).isTrue();
        try (Lease lease = resultWithin(PROMPTLY, third)) {
            assertThat(b.getMutex(name).release("second")).isFalse();
        }
    }

    @ParameterizedTest
    @MethodSource("dev.holdfast.contract.locks.NameContract#oddTexts")
    void anyTextCanBeAnId(String id) throws InterruptedException {
        a.getMutex(name).ownedBy(id).acquire().checkValid();
        assertThat(b.getMutex(name).release(id)).isTrue();
    }
}
