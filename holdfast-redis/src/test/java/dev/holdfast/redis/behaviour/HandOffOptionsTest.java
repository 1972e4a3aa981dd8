package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.redis.store.RedisStoreProvider;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options {@code handoff=direct} and {@code release=background}. */
class HandOffOptionsTest extends Scenario {
    @Test
    void aReleaseGrantsToAWaiterThatCannotEvenClaim() {
        Lease held = take(connect(redis.uri()));
        CompletableFuture<Lease> request = queueUp(connect(proxy.uri()).getMutex(NAME));

        proxy.holdRequests();
        held.close();
        Lease next = resultOf(request);
        proxy.heal();

        assertThat(next.token()).isGreaterThan(held.token());
        eventually(() -> assertThat(next.remaining()).isGreaterThan(ofSeconds(20)));
        assertHeld(next);
        next.close();
    }

    @Test
    void aWaiterThatMissesTheNewsFindsItsGrantWhenItAsksAgain() {
        Lease held = take(connect(redis.uri()));
        CompletableFuture<Lease> request = queueUp(connect(proxy.uri()).getMutex(NAME));

        proxy.dropMessages();
        held.close();

        try (Lease next = resultWithin(PROMPTLY, request)) {
            assertThat(next.remaining()).isGreaterThan(ofSeconds(20));
            assertHeld(next);
        }
    }

    @Test
    void deadWaitersCostTwoSecondsTogetherAndAClientThatClaimsIsServed() {
        Lease held = take(connect(redis.uri()));
        try (Store dead = openStore()) {
            for (int i = 1; i <= 5; i++) {
                resultOf(dead.acquire(request("c:" + i, "main", 0)));
            }
        }
        CompletableFuture<Lease> request = queueUp(direct.getMutex(NAME));

        held.close();

        assertThat(redis.strings("HKEYS", RedisFixture.lockKey(NAME))).containsExactly("c:1");
        resultWithin(PROMPTLY, request).close();
    }

    @Test
    void aGrantForACallerThatHasLeftIsRecordedForTheNext() {
        Lease held = take(connect(redis.uri()));
        try (Store waiter = openStore()) {
            long ticket = ((Answer.Refused) resultOf(waiter.acquire(request("c:1", "first", 0)))).ticket();
            held.close();
            assertThat(direct.getMutex(NAME).holder().orElseThrow().thread()).hasValue("first");

            resultOf(waiter.acquire(request("c:1", "second", ticket)));

            assertThat(direct.getMutex(NAME).holder().orElseThrow().thread()).hasValue("second");
            resultOf(waiter.release(NAME, "c:1"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"replicas=1", "interop=redisson"})
    void whatADirectHandOffWouldUndermineIsRefused(String parameter) {
        assertThatThrownBy(() -> Holdfast.connect(redis.uri() + "?handoff=direct&" + parameter))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("Leave out handoff or");
    }

    @Test
    void closingTheClientWaitsForAReleaseInTheBackground() {
        Holdfast client = connect(proxy.uri());
        Lease lease = take(client);
        proxy.addLatency(ofMillis(40));

        lease.close();
        client.close();

        assertThat(isHeldInRedis()).isFalse();
    }

    private Holdfast connect(String uri) {
        return clients.connect(builder ->
                builder.uri(uri + "?handoff=direct&release=" + (uri.equals(proxy.uri()) ? "background" : "awaited")));
    }

    private Store openStore() {
        return new RedisStoreProvider()
                .open(new StoreUri(redis.uri() + "?handoff=direct"), "c", ofSeconds(30), new Store.Listener() {});
    }

    private static Request request(String id, String thread, long ticket) {
        Claimant who = new Claimant(new Claimant.Origin("shop", "box", 7), thread, null);
        return new Request(NAME, id, 30_000, who, Share.EXCLUSIVE, true, ticket, 0, null, new Request.HandOff(1, 0));
    }
}
