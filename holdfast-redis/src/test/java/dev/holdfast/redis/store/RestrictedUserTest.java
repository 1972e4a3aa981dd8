package dev.holdfast.redis.store;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.redis.topology.Acl;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The ACL that the configuration page gives is enough, and so is one without pub/sub. */
class RestrictedUserTest {
    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void theSmallestAclIsNeverRefusedAnything() {
        passALockAs(Acl.smallest());

        assertThat(redis.command("ACL", "LOG")).isEqualTo(List.of());
    }

    @Test
    void theAdminViewNeedsOnlyScanBeside() {
        String uri = uriAs(Acl.smallest() + " " + Acl.toAddFor("Listing"));
        try (Holdfast holdfast = Holdfast.connect(uri)) {
            assertThat(holdfast.getMutex("x").tryAcquire()).isPresent();

            assertThat(holdfast.admin().list("*", 10).locks()).hasSize(1);
            assertThat(holdfast.admin().deadlocks()).isEmpty();
            assertThat(holdfast.admin().forceRelease("x", "test")).isOne();
            assertThat(redis.command("ACL", "LOG")).isEqualTo(List.of());

            redis.command("ACL", "SETUSER", "app", "-scan");
            assertThatThrownBy(() -> holdfast.admin().list("*", 10))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("refused SCAN");
        }
    }

    @Test
    void withoutPubSubWaitersPoll() {
        passALockAs(Acl.smallest() + " resetchannels -subscribe -publish -info");
    }

    @Test
    void aForbiddenNameDoesNotFailTheOthersInItsBatch() {
        Acl.setUser(redis, "on >pw ~holdfast:* ~orders:* &* +@all");
        try (Holdfast holdfast = Holdfast.connect(redis.uri().replace("://", "://app:pw@") + "?interop=redisson")) {
            List<CompletableFuture<Lease>> requests = IntStream.range(0, 200)
                    .mapToObj(i -> holdfast.getMutex((i % 10 == 0 ? "users:" : "orders:") + i)
                            .acquireAsync())
                    .toList();

            for (int i = 0; i < requests.size(); i++) {
                if (i % 10 == 0) {
                    assertThat(requests.get(i))
                            .failsWithin(ofSeconds(10))
                            .withThrowableThat()
                            .withCauseInstanceOf(ConfigurationException.class);
                } else {
                    assertThat(requests.get(i)).succeedsWithin(ofSeconds(10));
                }
            }
        }
    }

    private void passALockAs(String rules) {
        String uri = uriAs(rules);
        try (Holdfast a = Holdfast.connect(uri);
                Holdfast b = Holdfast.connect(uri)) {
            Acl.exercise(a, b);
        }
    }

    private String uriAs(String rules) {
        Acl.setUser(redis, "on >pw " + rules);
        return redis.uri().replace("://", "://app:pw@") + "/1";
    }
}
