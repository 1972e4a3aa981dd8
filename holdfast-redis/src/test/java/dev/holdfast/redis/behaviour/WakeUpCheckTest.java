package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.engine.client.Client;
import dev.holdfast.redis.topology.Acl;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import org.junit.jupiter.api.Test;

/** A client that has subscribed but cannot be woken finds that out, says so, and polls. */
class WakeUpCheckTest extends Scenario {
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "box", 7), "main", null);

    @Test
    void whileMessagesDoNotArriveWaitersPoll() {
        proxy.dropMessages();
        Holdfast deaf = proxied();
        try (Lease held = take(direct)) {
            assertThat(retryMillis(deaf)).isEqualTo(100);
            eventually(() -> assertThat(clients.logged("waiters will poll")).hasSize(1));
            assertThat(resultOf(storeOf(deaf).examine()))
                    .anyMatch(found -> found.topic().equals("permissions") && found.level() == Finding.Level.WARNING);

            proxy.heal();
            eventually(() -> assertThat(retryMillis(deaf)).isEqualTo(750));
            assertThat(clients.logged("waiters will poll")).hasSize(1);
        }
    }

    @Test
    void aUserWhoMaySubscribeButNotPublishPolls() {
        Holdfast mute = connectAs("~* &* +@all -publish", "");
        try (Lease held = take(direct)) {
            assertThat(retryMillis(mute)).isEqualTo(100);
            eventually(() -> assertThat(clients.logged("waiters will poll")).hasSize(1));
        }
    }

    @Test
    void aUserWithoutRedissonsChannelsPollsBehindRedisson() {
        Acl.assumeRedis62(redis);
        Holdfast interop = connectAs("~* resetchannels &holdfast:* +@all", "?interop=redisson");
        redis.command("HSET", NAME, "redisson:1", "1");

        eventually(() -> assertThat(retryMillis(interop)).isEqualTo(100));

        assertThat(clients.logged("redisson_lock__channel")).isNotEmpty();
        redis.command("DEL", NAME);
        resultOf(storeOf(interop).release(NAME, "other:1"));
    }

    private Holdfast connectAs(String rules, String parameters) {
        Acl.setUser(redis, "on >pw " + rules);
        return clients.connect(builder -> builder.uri(redis.uri().replace("://", "://app:pw@") + parameters));
    }

    /** Returns when a waiter of this client would ask again unwoken. */
    private long retryMillis(Holdfast client) {
        Store store = storeOf(client);
        Answer answer = resultOf(store.acquire(new Request(NAME, "other:1", 30_000, CLAIMANT, Share.EXCLUSIVE, true)));
        resultOf(store.release(NAME, "other:1"));
        return ((Answer.Refused) answer).retryMillis();
    }

    private static DiagnosableStore storeOf(Holdfast client) {
        return (DiagnosableStore) ((Client) client).connectedStore().orElseThrow();
    }
}
