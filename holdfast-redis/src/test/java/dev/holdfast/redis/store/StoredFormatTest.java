package dev.holdfast.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the script writes and how it treats what it finds, with no engine in between. */
class StoredFormatTest {
    private static final String LOCK = "app:lock:{x}";
    private static final Claimant CLAIMANT =
            new Claimant(new Claimant.Origin("shop|1", "höst", 42), "pool 100%\n", "o'wner");

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    @AutoClose
    private final StoreLink store = new StoreLink()
            .connect(new RedisStoreProvider()
                    .open(
                            new StoreUri(redis.uri() + "?prefix=app:"),
                            "c",
                            Duration.ofSeconds(30),
                            new Store.Listener() {}));

    @BeforeEach
    void empty() {
        redis.command("FLUSHALL");
    }

    @Test
    void aGrantIsOneHashFieldThatNamesItsHolder() {
        long token = granted("c:1", 0).token();

        assertThat(redis.keys()).containsExactly(LOCK, "app:token");
        assertThat((String) redis.command("HGET", LOCK, "c:1"))
                .matches("1 " + token + " \\d{13} shop%7c1\\|höst\\|42\\|pool 100%25%0a\\|o'wner");
        assertThat(holder().entry().claimant()).isEqualTo(CLAIMANT);
    }

    @Test
    void versionOneIsReadAndALaterVersionStillExcludes() {
        redis.command("HSET", LOCK, "old:1", "1 1798205302827474 1798205302827 shop|box|7|main|");
        assertThat(holder().entry())
                .isEqualTo(new Holder.Entry(
                        "old:1",
                        new Claimant(new Claimant.Origin("shop", "box", 7), "main", null),
                        Share.EXCLUSIVE,
                        1798205302827474L,
                        0,
                        Instant.ofEpochMilli(1798205302827L)));

        redis.command("HSET", LOCK, "old:1", "2 whatever");
        assertThat(holder().entry()).isNull();
        assertThat(acquire("x", "c:1", 0).join()).isInstanceOf(Answer.Refused.class);
    }

    @Test
    void aRepeatChangesNothing() {
        Answer.Granted first = granted("c:1", 0);

        assertThat(granted("c:1", 0)).isEqualTo(first);
        assertThat(store.release("x", "c:1").join()).isTrue();
        granted("c:2", 0);
        assertThat(store.release("x", "c:1").join()).isFalse();
        assertThat(renew("c:1", 1000)).isFalse();
        assertThat(holder().entry().id()).isEqualTo("c:2");
    }

    @Test
    void aRenewalNeverShortensOrRecreates() {
        granted("c:1", 0);

        assertThat(renew("c:1", 600_000)).isTrue();
        assertThat(renew("c:1", 1000)).isTrue();
        assertThat(redis.integer("PTTL", LOCK)).isGreaterThan(500_000);
        redis.command("DEL", LOCK);
        assertThat(renew("c:1", 1000)).isFalse();
        assertThat(redis.keys()).containsExactly("app:token");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET", "RPUSH", "SADD"})
    void aForeignKeyMeansHeldAndIsLeftAlone(String write) {
        redis.command(write, LOCK, "theirs");

        assertThat(acquire("x", "c:1", 0).join()).isInstanceOf(Answer.Refused.class);
        assertThat(holder().toString()).contains("other than Holdfast", "no expiry");
        assertThat(renew("c:1", 1000)).isFalse();
        assertThat(store.release("x", "c:1").join()).isFalse();
        assertThat(redis.keys()).containsExactly(LOCK);
        assertThat(redis.integer("PTTL", LOCK)).isEqualTo(-1);
    }

    @Test
    void spareTokensAreReservedAndNeverRunAheadOfTheClock() {
        long reserved = 0;
        int spares = 0;
        for (int i = 0; i < 300; i++) {
            Answer.Granted grant = granted("c:" + i, 512);
            assertThat(grant.token()).isGreaterThan(reserved);
            reserved = grant.token() + grant.spareTokens();
            spares += grant.spareTokens();
            // The counter is what a restart loses; the lock alone is what an eviction does.
            redis.command(i % 10 == 0 ? new String[] {"FLUSHALL"} : new String[] {"DEL", LOCK});
        }

        assertThat(spares).isPositive();
        assertThat(reserved).isLessThan(1L << 53);
    }

    @Test
    void tokensRiseWhenTheClockHasGoneBack() {
        long future = granted("c:1", 0).token() + 3_600_000_000L;
        redis.command("DEL", LOCK);
        redis.command("SET", "app:token", Long.toString(future));

        assertThat(granted("c:2", 512)).isEqualTo(new Answer.Granted(future + 1, 0, false));
    }

    @Test
    void newcomersQueueBehindEarlierWaitersWhenTheClockHasGoneBack() {
        granted("c:1", 0);
        long future = ((Answer.Refused) acquire("x", "c:2", 0).join()).ticket() + 10_000_000;
        redis.command("ZADD", "app:queue:{x}", Long.toString(future), "c:2");
        redis.command("HSET", "app:waiters:{x}", "c:2", (future / 1000 + 1500) + " x " + CLAIMANT.encode());
        redis.command("PEXPIRE", "app:queue:{x}", "11500");
        redis.command("PEXPIRE", "app:waiters:{x}", "11500");

        List.of(acquire("x", "c:4", 0), acquire("x", "c:3", 0)).forEach(CompletableFuture::join);

        assertThat(redis.strings("ZRANGE", "app:queue:{x}", "0", "-1")).containsExactly("c:2", "c:4", "c:3");
    }

    @Test
    void oneBrokenNameDoesNotFailTheRestOfItsBatch() {
        redis.command("SET", "app:queue:{n7}", "junk");
        redis.freeze();
        List<CompletableFuture<Answer>> answers = IntStream.range(0, 1000)
                .mapToObj(i -> acquire("n" + i, "c:" + i, 0))
                .toList();
        redis.thaw();

        assertThat(answers.stream()
                        .map(answer -> answer.handle((value, failure) -> value instanceof Answer.Granted)
                                .join())
                        .filter(granted -> granted))
                .hasSize(999);
        assertThat(answers.get(7)).isCompletedExceptionally();
    }

    @Test
    void atMaxmemoryRenewalAndReleaseStillWork() {
        granted("c:1", 0);
        redis.command("CONFIG", "SET", "maxmemory", "1");
        try {
            assertThat(acquire("y", "c:2", 0)
                            .handle((answer, failure) -> failure)
                            .join())
                    .hasMessageContaining("OOM");
            assertThat(renew("c:1", 60_000)).isTrue();
            assertThat(store.release("x", "c:1").join()).isTrue();
        } finally {
            redis.command("CONFIG", "SET", "maxmemory", "0");
        }
    }

    private CompletableFuture<Answer> acquire(String name, String id, int spareTokens) {
        return store.acquire(
                new Request(name, id, 30_000, CLAIMANT, Share.EXCLUSIVE, true, 0, spareTokens, null, null));
    }

    private Answer.Granted granted(String id, int spareTokens) {
        return (Answer.Granted) acquire("x", id, spareTokens).join();
    }

    private boolean renew(String id, long millis) {
        return store.renew(new Renewal("x", id, millis, null)).join().held();
    }

    private Holder holder() {
        return store.holder("x").join().orElseThrow();
    }
}
