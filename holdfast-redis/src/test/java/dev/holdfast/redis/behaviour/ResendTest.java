package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.testkit.net.FaultProxy.Cut;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A request that is repeated, or that arrives late, changes nothing. */
class ResendTest extends Scenario {

    @ParameterizedTest
    @EnumSource
    void anAcquireWhoseReplyIsLostMakesOneGrantThatOneReleaseFrees(Cut cut) {
        Holdfast a = proxied();
        Future<List<String>> dropped = proxy.dropNextReplyAndRefuse("acquire", cut);
        CompletableFuture<Lease> request = a.getMutex(NAME).acquireAsync();
        resultOf(dropped);
        long firstToken = direct.getMutex(NAME).holder().orElseThrow().token().orElseThrow();

        proxy.heal();
        try (Lease lease = resultOf(request)) {
            assertThat(lease.token()).isEqualTo(firstToken);
            assertHeld(lease);
        }
        assertThat(store.lockResidue()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aReleaseThatIsResentAtOnceIsNoLoss(Cut cut) {
        Lease a = take(proxied());
        Future<List<String>> dropped = proxy.dropNextReply("release", cut);

        assertThatCode(a::close).doesNotThrowAnyException();
        resultOf(dropped);
        assertThat(isHeldInRedis()).isFalse();
        assertThat(clients.logged("was lost")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aReleaseThatIsResentAfterAnotherAcquiredLeavesThemAlone(Cut cut) {
        Holdfast client = proxied();
        Lease a = take(client);
        Losses losses = Losses.of(a);
        Future<List<String>> dropped = proxy.dropNextReplyAndRefuse("release", cut);
        assertThatCode(a::close).doesNotThrowAnyException();
        resultOf(dropped);

        try (Lease b = take(direct)) {
            proxy.resetCounters();
            proxy.heal();
            eventually(() -> assertThat(busyNames(client)).isZero());

            assertThat(scriptCalls()).as("resends").isPositive();
            assertHeld(b);
            assertThat(losses.told()).isEmpty();
        }
    }

    @Test
    void aRenewalWhoseReplyIsLostIsRepeatedInTime() {
        Duration leaseTime = ofSeconds(2);
        try (Lease lease = take(proxied(leaseTime))) {
            resultOf(proxy.dropNextReply("renew", Cut.RESET));
            throughout(leaseTime, () -> assertHeld(lease));
        }
    }

    @Test
    void aReleaseByOwnerIdWhoseReplyIsLostStillSaysThatItReleased() throws InterruptedException {
        Losses losses = Losses.of(direct.getMutex(NAME).ownedBy("job-7").acquire());
        Mutex elsewhere = proxied().getMutex(NAME);
        Future<List<String>> dropped = proxy.dropNextReply("revoke", Cut.RESET);

        assertThat(elsewhere.release("job-7")).isTrue();
        resultOf(dropped);
        losses.await(Reason.REVOKED);
    }

    @Test
    void anAcquireThatArrivesAfterItsCallerGaveUpIsRemoved() {
        Mutex a = proxied().getMutex(NAME);
        Object counter = tokenCounter();
        proxy.holdRequests();
        assertThatThrownBy(a::tryAcquire).isInstanceOf(StoreUnavailableException.class);

        proxy.releaseRequests();
        eventually(() -> assertThat(tokenCounter()).as("it was granted").isNotEqualTo(counter));
        within(PROMPTLY, () -> assertThat(isHeldInRedis()).isFalse());
    }

    @ParameterizedTest
    @ValueSource(strings = {"withdrawn", "granted and released"})
    void anAcquireThatArrivesAfterItsOwnReleaseIsRemoved(String fate) {
        Holdfast a = proxied();
        proxy.silenceOpenConnections();
        CompletableFuture<Lease> request = a.getMutex(NAME).acquireAsync();
        // Either overtakes it on a new connection.
        if (fate.equals("withdrawn")) {
            assertThat(request.cancel(false)).isTrue();
        } else {
            resultOf(request).close();
        }
        eventually(() -> assertThat(busyNames(a)).isZero());
        Object counter = tokenCounter();

        proxy.heal();

        eventually(() -> assertThat(tokenCounter()).as("it was granted").isNotEqualTo(counter));
        within(PROMPTLY, () -> assertThat(isHeldInRedis()).isFalse());
    }
}
