package dev.holdfast.redis.store;

import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.topology.Acl;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A command that the server lacks or forbids is worked around or named, and is never read as "held" or "lost". */
class MissingCommandTest {
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "box", 7), "main", null);

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    private final String uri = redis.uri().replace("://", "://app:pw@");

    @BeforeEach
    void allowEverything() {
        redis.command("FLUSHALL");
        Acl.setUser(redis, "reset on >pw ~* &* +@all");
    }

    static Stream<String> commandsOfTheScripts() {
        return Stream.of(
                "TIME INCR GET SET EXISTS PTTL PEXPIRE HSET HGET HGETALL HLEN HEXISTS HDEL ZADD ZREM ZRANGE ZSCORE"
                        .split(" ", -1));
    }

    @ParameterizedTest
    @MethodSource("commandsOfTheScripts")
    void aForbiddenCommandIsNamedAtConnect(String command) {
        forbid(command);

        assertThatThrownBy(() -> Holdfast.connect(uri).close())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageFindingMatch("\\b" + command + "\\b");
        assertThat(redis.keys()).isEmpty();
    }

    @Test
    void commandsThatTheServerLacksAreAllNamedAtConnect() {
        try (RedisServer lacking =
                RedisServer.start("--rename-command", "HLEN", "", "--rename-command", "ZSCORE", "")) {
            assertThatThrownBy(() -> Holdfast.connect(lacking.uri()).close())
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContainingAll("HLEN", "ZSCORE");
        }
    }

    @Test
    void onlyRedissonModeNeedsType() {
        forbid("TYPE");

        Holdfast.connect(uri).close();
        assertThatThrownBy(() -> Holdfast.connect(uri + "?interop=redisson").close())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("TYPE");
    }

    @ParameterizedTest
    @CsvSource({"HEXISTS, x, ''", "HEXISTS, x, ?interop=redisson", "HGET, r, ''"})
    void aCommandThatIsForbiddenLaterDoesNotMakeAGrantLookGone(String command, String share, String parameters) {
        try (RedisStore store = open(uri + parameters)) {
            resultOf(ask(store, "c:1", share));
            forbid(command);

            assertRefused(store.renew(new Renewal("x", "c:1", 30_000, null)), command);
            assertRefused(store.recall("x", "c:1", 0, "why"), command);
            assertRefused(store.setMark("x", "c:1", new Mark(1, "", 1000), true), command);
        }
    }

    @ParameterizedTest
    @CsvSource({"HDEL, x", "HDEL, r", "HGET, r"})
    void aReleaseThatIsForbiddenFails(String command, String share) {
        try (RedisStore store = open(uri)) {
            resultOf(ask(store, "c:1", share));
            forbid(command);

            assertRefused(store.release("x", "c:1"), command);
            assertRefused(store.revoke("x", "c:1", "why"), command);
        }
    }

    @Test
    void aLockThatCannotBeReadDoesNotLookHeld() {
        try (RedisStore store = open(uri)) {
            Stream.of("HRANDFIELD", "HLEN").forEach(MissingCommandTest::forbid);

            assertRefused(ask(store, "c:1", "r"), "HLEN");
            assertRefused(store.inspect("x", 1, 0), "HLEN");
        }
    }

    /** Redis 6.0 has no HRANDFIELD. */
    @ParameterizedTest
    @ValueSource(strings = {"", "?interop=redisson"})
    void withoutHrandfieldEverythingWorks(String parameters) {
        forbid("HRANDFIELD");
        try (Holdfast a = Holdfast.connect(uri + parameters);
                Holdfast b = Holdfast.connect(uri + parameters);
                RedisStore store = open(uri + parameters)) {
            Acl.exercise(a, b);

            List<CompletableFuture<Answer>> readers = IntStream.range(0, 300)
                    .mapToObj(i -> ask(store, "c:" + i, "r"))
                    .toList();
            assertThat(readers).allMatch(answer -> resultOf(answer) instanceof Answer.Granted);
            assertThat(((Answer.Refused) resultOf(ask(store, "c:300", "x"))).holder())
                    .matches(holder -> holder.share().equals(Share.READ));
            assertThat(resultOf(store.inspect("x", 200, 0)).holders())
                    .hasSize(200)
                    .doesNotHaveDuplicates();

            redis.command("HSET", "holdfast:notices", "dead", "1 gone");
            while (redis.integer("HEXISTS", "holdfast:notices", "dead") == 1) {
                assertThat(resultOf(store.post("here"))).isTrue();
            }
        }
    }

    /** The ACL that the manual of 0.1.0 gave has no HSCAN. */
    @Test
    void withoutHscanManyHoldersAreReadAtOnce() {
        Acl.assumeRedis62(redis);
        forbid("HSCAN");
        try (RedisStore store = open(uri)) {
            IntStream.range(0, 1200)
                    .mapToObj(i -> ask(store, "c:" + i, "r"))
                    .toList()
                    .forEach(CompletableFuture::join);
            redis.command("HSET", "holdfast:lock:{x}", "shared", "r 1", "+gone:1", "1 r 1 1 1 a|b|7|c|");

            assertThat(resultOf(store.inspect("x", Integer.MAX_VALUE, 0)).holders())
                    .hasSize(1200);
            assertThat(redis.integer("HLEN", "holdfast:lock:{x}")).isEqualTo(1201);
        }

        forbid("HRANDFIELD");
        assertThatThrownBy(() -> Holdfast.connect(uri).close()).hasMessageContaining("HSCAN");
    }

    private static void forbid(String command) {
        Acl.setUser(redis, "-" + command.toLowerCase(Locale.ROOT));
    }

    private static void assertRefused(CompletableFuture<?> call, String command) {
        assertThat(failureOf(call)).isInstanceOf(ConfigurationException.class).hasMessageContaining(command);
    }

    private static CompletableFuture<Answer> ask(Store store, String id, String share) {
        return store.acquire(new Request("x", id, 60_000, CLAIMANT, Share.parse(share), false));
    }

    private static RedisStore open(String uri) {
        return (RedisStore)
                new RedisStoreProvider().open(new StoreUri(uri), "c", Duration.ofSeconds(30), new Store.Listener() {});
    }
}
