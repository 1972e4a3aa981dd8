package dev.holdfast.contract.admin;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.spi.InspectableStore;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What others can learn of a holder. */
public abstract class HolderContract extends ContractBase {

    @Test
    @Needs(InspectableStore.class)
    void aFreeLockHasNoHolder() {
        assertFreeFor(a);
        assertThat(b.getMutex(name).holder()).isEmpty();
        assertThat(b.getLock(name).holder()).isEmpty();
    }

    @Test
    @Needs(InspectableStore.class)
    void anyClientCanAskWhoHolds() {
        try (Lease lease = take(a)) {
            assertDescribes(lease, holderSeenBy(b, name));
            assertDescribes(lease, a.getLock(name).holder().orElseThrow());
        }
    }

    @Test
    void aTimeOutTellsWhoHoldsAndForHowLong() {
        try (Lease lease = take(a)) {
            for (Holdfast client : List.of(a, b)) {
                assertThatThrownBy(() -> client.getMutex(name).acquire(ofMillis(20)))
                        .hasMessageContainingAll(
                                name, "client-a", store.keepsBySession() && client == b ? "its session" : " left")
                        .isInstanceOfSatisfying(
                                LockTimeoutException.class,
                                e -> assertDescribes(lease, e.holder().orElseThrow()));
            }
        }
    }

    @Test
    void oddNamesOfClientsAndThreadsComeBackWholeAndPrintOnOneLine() {
        String odd = "订单 \"a\":b|c,d\\\n{e}";
        Holdfast client = clients.connect(builder -> builder.clientName(odd));
        try (Lease lease = Caller.call(() -> {
                    Thread.currentThread().setName(odd);
                    return take(client);
                })
                .result()) {
            LockHolder holder = holderSeenBy(b, name);
            assertThat(holder.clientName()).hasValue(odd);
            assertThat(holder.thread()).hasValue(odd);
            assertThat(holder.toString()).hasLineCount(1);
        }
    }

    @Test
    void theRecordFollowsALockThatPassesWithinAClient() {
        Lease held = take(b);
        CompletableFuture<Void> first = queueUp(a.getMutex(name)).thenAccept(Lease::close);
        Caller<Lease> second = Caller.call(() -> {
                    Thread.currentThread().setName("successor");
                    return a.getMutex(name).acquire();
                })
                .parked();
        held.close();
        resultOf(first);

        try (Lease lease = second.result()) {
            within(PROMPTLY, () -> {
                LockHolder holder = holderSeenBy(b, name);
                assertThat(holder.thread()).hasValue("successor");
                assertThat(holder.token()).hasValue(lease.token());
            });
        }
    }

    private void assertDescribes(Lease lease, LockHolder holder) {
        Instant now = Instant.now();
        assertThat(holder.clientName()).hasValue("client-a");
        assertThat(holder.host().orElseThrow()).isNotBlank();
        assertThat(holder.pid()).hasValue(ProcessHandle.current().pid());
        assertThat(holder.thread()).hasValue(Thread.currentThread().getName());
        assertThat(holder.token()).hasValue(lease.token());
        assertThat(holder.since().orElseThrow()).isBetween(now.minusSeconds(10), now.plusSeconds(1));
        if (store.keepsBySession() && holder.remaining().isEmpty()) {
            // Only the holder's own client knows.
            return;
        }
        assertThat(holder.remaining().orElseThrow()).isBetween(ofSeconds(20), ofSeconds(30));
    }
}
