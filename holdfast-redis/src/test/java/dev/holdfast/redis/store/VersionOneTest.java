package dev.holdfast.redis.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.testkit.format.VersionOne.HOLDER;
import static dev.holdfast.testkit.format.VersionOne.SHOP;
import static dev.holdfast.testkit.format.VersionOne.WAITER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.ConfigurationException;
import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.VersionOneContract;
import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The fixtures of format 1, and what this release makes of the changes that a later one is allowed. */
class VersionOneTest extends VersionOneContract {
    private static final List<List<String>> KEYS = fixture("keys.txt", 0xc00b88a4L);
    private static final List<List<String>> REDISSON = fixture("redisson.txt", 0x5d14bc0bL);
    private static final List<List<String>> SHARDED = fixture("sharded.txt", 0xaf89bde1L);
    private static final List<List<String>> MESSAGES = fixture("messages.txt", 0xda32e6e3L);

    private static final long TOKEN = 4_102_444_800_000_000L;
    private static final String FAR = "4102444800000";
    private static final String ODD_REASON = "100% stuck|\nü";

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    VersionOneTest() {
        super(new RedisStoreProvider(), redis.uri() + "?timeout=30s", TOKEN + 30);
    }

    @BeforeEach
    void empty() {
        redis.command("FLUSHALL");
    }

    @Override
    protected void load() {
        run(KEYS);
    }

    @Override
    protected void assertFormOfFixture() {
        assertForm(KEYS);
    }

    @Test
    void aShardedServerUsesTheCounterOfTheSlot() {
        StoreLink sharded = open(uri + "&sharded=true", HOLDER);
        resultOf(sharded.acquire(request("exclusive", HOLDER + ":1")));
        assertForm(SHARDED);

        run(SHARDED);
        assertThat(resultOf(sharded.release("exclusive", HOLDER + ":1"))).isTrue();
        assertThat(resultOf(sharded.acquire(request("exclusive", HOLDER + ":2"))))
                .isEqualTo(new Answer.Granted(TOKEN + 1, 0, false));
    }

    @Test
    void theShadowAndTheStandInForRedissonAreRespected() {
        run(REDISSON);
        StoreLink interop = open(uri + "&interop=redisson", HOLDER);

        assertThat(resultOf(interop.renew(new Renewal("both", HOLDER + ":1", 1000, null)))
                        .held())
                .isTrue();
        assertThat(admits("both", Share.EXCLUSIVE)).isFalse();
        assertThat(admits("gap", Share.EXCLUSIVE)).isFalse();
        assertThat(resultOf(interop.release("both", HOLDER + ":1"))).isTrue();
        assertThat(redis.keys()).noneMatch(key -> key.contains("both"));
    }

    @Test
    void theShadowAndTheStandInAreStillWrittenInTheSameForm() {
        StoreLink interop = open(uri + "&interop=redisson", HOLDER);
        try (RedisConnection redisson = redis.connect()) {
            redisson.command("SUBSCRIBE", "redisson_lock__channel:{gap}");
            eventually(() -> {
                empty();
                resultOf(interop.acquire(request("both", HOLDER + ":1")));
                resultOf(interop.acquire(request("gap", HOLDER + ":2")));
                resultOf(interop.release("gap", HOLDER + ":2"));
                assertForm(REDISSON);
            });
            assertThat(redisson.receive()).isEqualTo(List.of("message", "redisson_lock__channel:{gap}", "0"));
        }
    }

    @Test
    void messagesAreUnderstoodAndUnknownOnesAreDropped() {
        open(uri, HOLDER);
        open(uri, WAITER);

        redis.command("PUBLISH", "holdfast:client:" + HOLDER, "yield " + HOLDER + ":1 0 now\nholdfast:lock:{a}");
        redis.command("PUBLISH", "holdfast:client:" + WAITER, "{}");
        run(MESSAGES);

        eventually(() -> assertThat(heard)
                .containsExactlyInAnyOrder(
                        "revoked a{b}c " + HOLDER + ":12 77 " + ODD_REASON,
                        "revoked a{b}c " + HOLDER + ":12 0 by hand",
                        "wake a{b}c " + WAITER + ":1"));
    }

    @Test
    void messagesAreStillWrittenInTheSameForm() {
        load();
        redis.command("ZADD", "holdfast:queue:{b}a{b}c", "1", WAITER + ":1");
        redis.command("HSET", "holdfast:waiters:{b}a{b}c", WAITER + ":1", FAR + " x " + SHOP.encode());
        try (RedisConnection listener = redis.connect()) {
            listener.command("PSUBSCRIBE", "*");

            resultOf(store.recall("a{b}c", HOLDER + ":12", 77, ODD_REASON));
            resultOf(store.revoke("a{b}c", HOLDER + ":12", "by hand"));

            MESSAGES.forEach(sent ->
                    assertThat(listener.receive()).isEqualTo(List.of("pmessage", "*", sent.get(1), sent.get(2))));
        }
    }

    @Test
    void aLaterShareFitsBesideNothing() {
        for (String share : List.of("u", "r2", "p1/5!", "q1/3")) {
            redis.command(
                    "HSET",
                    "holdfast:lock:{held}",
                    "+new:1",
                    FAR + " " + share + " 2 any",
                    "shared",
                    share + " " + FAR);
            redis.command("ZADD", "holdfast:queue:{awaited}", "1", "new:2");
            redis.command("HSET", "holdfast:waiters:{awaited}", "new:2", FAR + " " + share + " any");

            for (Share ours : List.of(Share.EXCLUSIVE, Share.READ, Share.parse("p1/5"))) {
                assertThat(admits("held", ours)).as("%s beside %s", ours, share).isFalse();
                assertThat(admits("awaited", ours))
                        .as("%s behind %s", ours, share)
                        .isFalse();
            }
        }
    }

    @Test
    void laterRecordsAndFieldsOutliveASweep() {
        String lock = "holdfast:lock:{a}";
        redis.command("HSET", lock, "shared", "r 1", "+new:1", FAR + " r 2 any", "+new:2", "1 r 2 any");
        assertThat(admits("a", Share.EXCLUSIVE)).isFalse();
        assertThat(admits("a", Share.READ)).isTrue();

        redis.command("HSET", lock, "shared", "r 1", "other", "2 some thing");
        assertThat(admits("a", Share.READ)).isFalse();
        assertThat(redis.strings("HKEYS", lock)).contains("+new:1", "other").doesNotContain("+new:2");
    }

    @Test
    void furtherFieldsOfAClaimantArePassedOver() {
        redis.command("HSET", "holdfast:lock:{a}", "new:1", "1 5 6 " + SHOP.encode() + "|zone-b");

        assertThat(holders("a").get(0).claimant()).isEqualTo(SHOP);
    }

    @Test
    void aMarkThatCannotBeReadStopsOnlyItsJobAndStays() {
        load();
        redis.command("SET", "holdfast:mark:{job:running}", "2,later");

        redis.freeze();
        List<CompletableFuture<?>> refused = List.of(
                store.mark("job:running"),
                store.mark("job:running"),
                store.setMark("job:running", HOLDER + ":11", new Mark(1, "", 1000), true));
        CompletableFuture<Optional<Mark>> beside = store.mark("job:done");
        redis.thaw();

        refused.forEach(call -> assertThat(failureOf(call)).isInstanceOf(ConfigurationException.class));
        assertThat(resultOf(beside).map(Mark::value)).hasValue(1_809_639_014_401_023L);
        assertThat(redis.command("GET", "holdfast:mark:{job:running}")).isEqualTo("2,later");
    }

    @Test
    void aCounterOfAnotherTypeStopsNewGrantsAndLetsHoldersFinish() {
        load();
        redis.command("DEL", "holdfast:token");
        redis.command("HSET", "holdfast:token", "format", "2");

        assertThat(failureOf(ask("free", Share.EXCLUSIVE))).hasMessageContaining("upgrade");
        assertThat(failureOf(ask("readers", Share.READ))).isInstanceOf(ConfigurationException.class);
        assertThat(resultOf(store.renew(new Renewal("exclusive", HOLDER + ":1", 1000, null)))
                        .held())
                .isTrue();
        assertThat(resultOf(store.release("exclusive", HOLDER + ":1"))).isTrue();
    }

    private static List<List<String>> fixture(String name, long checksum) {
        return FrozenFile.read(VersionOneTest.class, "format-1/" + name, checksum);
    }

    private static Request request(String name, String id) {
        return new Request(name, id, 600_000, SHOP, Share.EXCLUSIVE, false);
    }

    private static void run(List<List<String>> commands) {
        commands.forEach(words -> redis.command(words.toArray(String[]::new)));
    }

    private static void assertForm(List<List<String>> fixture) {
        assertThat(masked(dump())).containsExactlyInAnyOrderElementsOf(masked(fixture));
    }

    /** Hides times and tokens, but not their lengths. A mark depends on neither clock. */
    private static List<String> masked(List<List<String>> commands) {
        return commands.stream()
                .map(words -> String.join(" ", words))
                .map(line -> line.startsWith("SET holdfast:mark:")
                        ? line
                        : line.replaceAll("\\b\\d{13}\\b", "<ms>").replaceAll("\\b\\d{16}\\b", "<µs>"))
                .toList();
    }

    /** Returns the commands that would write what Redis has. */
    private static List<List<String>> dump() {
        List<List<String>> commands = new ArrayList<>();
        for (String key : redis.keys()) {
            Object type = redis.command("TYPE", key);
            if ("string".equals(type)) {
                commands.add(List.of("SET", key, String.valueOf(redis.command("GET", key))));
            } else if ("hash".equals(type)) {
                List<String> pairs = redis.strings("HGETALL", key);
                for (int i = 0; i < pairs.size(); i += 2) {
                    commands.add(List.of("HSET", key, pairs.get(i), pairs.get(i + 1)));
                }
            } else {
                List<String> pairs = redis.strings("ZRANGE", key, "0", "-1", "WITHSCORES");
                for (int i = 0; i < pairs.size(); i += 2) {
                    commands.add(List.of("ZADD", key, pairs.get(i + 1), pairs.get(i)));
                }
            }
            if (redis.integer("PTTL", key) != -1) {
                commands.add(List.of("PEXPIREAT", key, FAR));
            }
        }
        return commands;
    }
}
