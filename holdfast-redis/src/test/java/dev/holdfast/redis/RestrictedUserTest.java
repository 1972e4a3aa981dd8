package dev.holdfast.redis;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The ACL that the configuration page gives is enough, and so is one without pub/sub. */
class RestrictedUserTest {
    private static final String WITHOUT_CHANNELS = "~holdfast:* resetchannels +ping +select +eval +evalsha +time +incr"
            + " +set +exists +pttl +pexpire +hset +hget +hgetall +hrandfield +hlen +get +hexists +hdel +zadd +zrem +zrange +zscore";

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void theSmallestAclIsNeverRefusedAnything() {
        passALockAs(WITHOUT_CHANNELS + " &holdfast:* +subscribe +publish +info");

        assertThat(redis.command("ACL", "LOG")).isEqualTo(List.of());
    }

    @Test
    void withoutPubSubWaitersPoll() {
        passALockAs(WITHOUT_CHANNELS);
    }

    @Test
    void aForbiddenNameDoesNotFailTheOthersInItsBatch() {
        redis.command("ACL", "SETUSER", "app", "on", ">pw", "~holdfast:*", "~orders:*", "&*", "+@all");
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
        redis.command(("ACL SETUSER app on >pw " + rules).split(" ", -1));
        String uri = redis.uri().replace("://", "://app:pw@");
        try (Holdfast a = Holdfast.connect(uri);
                Holdfast b = Holdfast.connect(uri)) {
            Lease held = a.getMutex("x").tryAcquire().orElseThrow();
            CompletableFuture<Lease> waiting = b.getMutex("x").acquireAsync();
            await().until(() -> redis.keys().contains("holdfast:queue:{x}"));

            held.extend(ofSeconds(40));
            held.close();

            assertThat(waiting).succeedsWithin(ofSeconds(2)).matches(next -> next.token() > held.token());
            waiting.join().close();
        }
    }
}
