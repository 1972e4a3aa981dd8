package dev.holdfast.contract.leases;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Fencing tokens and the ids of leases. Tokens under contention are in {@code ExclusionContract}. */
public abstract class TokenContract extends ContractBase {

    @Test
    void tokensRiseAndIdsDifferAcrossClients() {
        Random random = new Random(2);
        List<Lease> leases = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            try (Lease lease = take(random.nextBoolean() ? a : b)) {
                leases.add(lease);
            }
        }
        assertThat(leases.stream().map(Lease::token))
                .isSorted()
                .doesNotHaveDuplicates()
                .allMatch(token -> token > 0);
        assertThat(leases.stream().map(Lease::id)).doesNotHaveDuplicates();
    }

    @Test
    void theTokenRisesAfterExpiry() throws InterruptedException {
        Lease lapsing = a.getMutex(name, fixed(ofMillis(200))).acquire();
        try (Lease next = b.getMutex(name).acquire(WAIT_LIMIT)) {
            assertThat(lapsing.isValid()).isFalse();
            assertThat(next.token()).isGreaterThan(lapsing.token());
        }
    }

    @Test
    void theTokenRisesAfterTheLockWasDeleted() {
        Lease deleted = take(a);
        store.delete(name);
        try (Lease next = take(b)) {
            assertThat(next.token()).isGreaterThan(deleted.token());
            Losses.assertLost(Reason.GONE_FROM_STORE, deleted::close);
        }
    }

    @Test
    void aNewClientCarriesOnWhereAClosedOneStopped() {
        Lease last = take(a);
        a.close();
        b.close();
        try (Lease next = take(clients.connect())) {
            assertThat(next.token()).isGreaterThan(last.token());
        }
    }
}
