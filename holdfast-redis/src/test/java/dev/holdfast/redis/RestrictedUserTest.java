package dev.holdfast.redis;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The ACL that the configuration page gives is enough, and so is one without pub/sub. */
class RestrictedUserTest {
    private static final String WITHOUT_CHANNELS = "~holdfast:* resetchannels +ping +select +eval +evalsha +time +incr"
            + " +set +exists +pttl +pexpire +hset +hget +hgetall +hexists +hdel +zadd +zrem +zrange +zscore";

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void theSmallestAclIsNeverRefusedAnything() {
        passALockAs(WITHOUT_CHANNELS + " &holdfast:* +subscribe +publish");

        assertThat(redis.command("ACL", "LOG")).isEqualTo(List.of());
    }

    @Test
    void withoutPubSubWaitersPoll() {
        passALockAs(WITHOUT_CHANNELS);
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
