package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Redis forgets its scripts, or everything. */
class ServerDataLossTest extends Scenario {
    private static final Duration LEASE = ofSeconds(2);

    @Test
    void nobodyNoticesThatScriptsAreFlushedBeforeDuringAndAfterAHold() {
        Holdfast a = proxied(LEASE);
        redis.command("SCRIPT", "FLUSH");
        Lease lease = take(a);

        redis.command("SCRIPT", "FLUSH");
        // Nothing else talks to Redis meanwhile, so it is a renewal that finds the script gone.
        throughout(LEASE, lease::checkValid);

        redis.command("SCRIPT", "FLUSH");
        CompletableFuture<Lease> waiter = queueUp(direct.getMutex(NAME));
        redis.command("SCRIPT", "FLUSH");
        lease.close();
        resultWithin(PROMPTLY, waiter).close();

        redis.command("SCRIPT", "FLUSH");
        take(a).close();
        assertThat(clients.logged("WARN")).isEmpty();
        assertThat(clients.logged("ERROR")).isEmpty();
    }

    @Test
    void aReleaseThatFindsTheScriptGoneStillNoticesALoss() {
        Lease lease = take(direct);
        store.delete(NAME);
        redis.command("SCRIPT", "FLUSH");

        Losses.assertLost(Reason.GONE_FROM_STORE, lease::close);
    }

    @Test
    void afterAnEmptyRestartTheHolderIsToldAndTheWaiterGetsAHigherToken() {
        Lease lease = take(proxied(ofSeconds(6)));
        Losses losses = Losses.of(lease);
        CompletableFuture<Lease> waiter = queueUp(direct.getMutex(NAME));

        redis.restart();
        try (Lease next = resultOf(waiter)) {
            assertThat(next.token()).isGreaterThan(lease.token());
            losses.await(Reason.GONE_FROM_STORE);
            Losses.assertLost(Reason.GONE_FROM_STORE, lease::close);
            assertHeld(next);
        }
    }

    @Test
    void tokensThatWereHandedOutLocallyStayBelowThoseAfterAnEmptyRestart() {
        List<CompletableFuture<Long>> burst = Stream.generate(() -> direct.getMutex(NAME)
                        .callAsync(WAIT_LIMIT, lease -> CompletableFuture.completedFuture(lease.token())))
                .limit(1000)
                .toList();
        long highest = burst.stream().mapToLong(Waits::resultOf).max().orElseThrow();

        redis.restart();
        try (Lease next = resultOf(direct.getMutex(NAME).acquireAsync())) {
            assertThat(next.token()).isGreaterThan(highest);
        }
    }
}
