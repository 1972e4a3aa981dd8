package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.HistoryOne;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.redis.SentinelGroup;
import dev.holdfast.util.Futures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The history on every kind of Redis, and when Redis does not take it. */
class RedisHistoryTest {
    private static final String KEY = "holdfast:history";
    private static final Duration HOUR = ofHours(1);
    private static final long CAP = 32 << 20;

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void theFixtureIsReadAndItsFormIsStillWritten() {
        FrozenFile.read(RedisHistoryTest.class, "/dev/holdfast/redis/store/format-1/history.txt", 0x111273b5L)
                .forEach(words -> redis.command(words.toArray(String[]::new)));
        try (Holdfast client = Holdfast.connect(redis.uri() + "?history=24h")) {
            HistoryOne.assertRead(client);
            redis.command("DEL", KEY);

            HistoryOne.assertWritten(client, () -> String.valueOf(redis.command("HGET", KEY, "page:1")));
        }
        assertThat(redis.strings("HMGET", KEY, "head", "about:1"))
                .satisfiesExactly(
                        head -> assertThat(head).matches("1 1 \\d+ 0"),
                        about -> assertThat(about).matches("\\d{13} \\d{13} \\d+"));
        assertThat(redis.integer("PTTL", KEY)).isBetween(86_000_000L, 86_400_000L);
    }

    @Test
    void aRepeatedBatchCountsOnceAndWhatALaterReleaseAddsIsPassedOver() {
        try (Holdfast client = Holdfast.connect(redis.uri())) {
            HistoryStore log = logOf(client);
            String header = "|w|1|" + resultOf(log.openHistory()) + "|60000|1048576|0|more\nc|shop|box|1\n";
            String known = "#1" + header + "r|x|x|1|0|0|0|main||more\nq|x|new kind\ndamaged\nl|x|x|2|0|0|0|main|NEW\n";
            for (String text : List.of(known, known, "#2" + header + "r|x|x|3|0|0|0|main|\n")) {
                resultOf(log.appendHistory(text, 60_000, CAP));
            }

            assertThat(client.admin().history("x", HOUR, 10).holds())
                    .extracting(Hold::state)
                    .containsExactly(Hold.State.RELEASED, Hold.State.LOST);
        }
    }

    /** With {@code -Dholdfast.realHolds=true} it takes real locks, which needs about a minute. */
    @Test
    void aMillionHoldsLeaveRedisUnderTheCap() {
        try (Holdfast client = Holdfast.connect(redis.uri() + "?history=24h")) {
            if (Boolean.getBoolean("holdfast.realHolds")) {
                takeAMillion(client);
            } else {
                writeAMillion(logOf(client));
            }

            History history = client.admin().history("order:999999", HOUR, 10);
            assertThat(history.holds()).hasSize(1);
            assertThat(history.isFull()).isTrue();
            assertThat(history.dropped()).isZero();
            assertThat(client.admin().history("order:1", HOUR, 10).holds()).isEmpty();
        }
        long text = redis.strings("HKEYS", KEY).stream()
                .filter(field -> field.startsWith("page:"))
                .mapToLong(field -> redis.integer("HSTRLEN", KEY, field))
                .sum();
        long memory = redis.integer("MEMORY", "USAGE", KEY, "SAMPLES", "0");
        System.out.println("The history has " + text + " bytes of text, in " + memory + " bytes of memory");
        assertThat(text).isBetween(CAP * 9 / 10, CAP);
        assertThat(memory).isLessThan(CAP * 13 / 10);
    }

    @Test
    void itTakesAtMostATenthOfMaxmemory() {
        redis.configure("maxmemory", "20mb");
        try (Holdfast client = Holdfast.connect(redis.uri())) {
            for (int i = 0; i < 500; i++) {
                resultOf(logOf(client).appendHistory("x".repeat(60_000) + "\n", 60_000, CAP));
            }
            GroupScenario.take(client).close();
        }
        assertThat(redis.integer("MEMORY", "USAGE", KEY, "SAMPLES", "0")).isBetween(1L << 20, 3L << 20);
    }

    @Test
    void theSmallestAclIsEnough() {
        Acl.setUser(redis, "on >pw " + Acl.smallest().replace("+info", ""));

        assertRecords(redis.uri().replace("//", "//app:pw@"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aServerThatRefusesItStillServesLocksAndIsLoggedAndCatchesUp(boolean byAcl) {
        String allowed = "on >pw " + Acl.smallest();
        Acl.setUser(redis, byAcl ? allowed.replace("~holdfast:*", "~holdfast:[^h]*") : allowed);
        if (!byAcl) {
            redis.command("SET", KEY, "something else");
        }
        String uri = redis.uri().replace("//", "//app:pw@") + "?history=1h";
        try (Clients clients = new Clients(new OnlyLocks(uri))) {
            Holdfast a = clients.connect();
            Acl.exercise(a, clients.connect());
            eventually(() ->
                    assertThat(clients.logged("does not take the history")).hasSize(2));

            redis.command("DEL", KEY);
            Acl.setUser(redis, allowed);

            eventually(() -> assertThat(a.admin().history("x", HOUR, 10).holds())
                    .extracting(Hold::state)
                    .contains(Hold.State.RELEASED));
        }
    }

    @Test
    void itWorksBehindShardingProxies() throws IOException {
        assertRecords(redis.uri() + "?sharded=true&prefix=a:");
        assertRecords(redis.uri() + "?interop=redisson&prefix=b:");
        try (FirstKeyProxy proxy = new FirstKeyProxy(redis, 3)) {
            assertRecords(proxy.uri());
        }
    }

    /** Checks that a client of this URI records a hold, and that another reads it. */
    static void assertRecords(String uri) {
        long token;
        try (Holdfast client = Holdfast.connect(GroupFixture.with(uri, "history=1h"));
                Lease lease = GroupScenario.take(client)) {
            token = lease.token();
        }
        try (Holdfast reader = Holdfast.connect(uri)) {
            assertThat(reader.admin().history(GroupScenario.NAME, HOUR, 1).holds())
                    .extracting(Hold::state, Hold::token)
                    .containsExactly(tuple(Hold.State.RELEASED, OptionalLong.of(token)));
        }
    }

    @Test
    void itFollowsASentinelsFailover() {
        try (SentinelGroup group = SentinelGroup.start();
                Holdfast client = Holdfast.connect(GroupFixture.with(group.uri(), "history=1h"))) {
            assertRecords(group.uri());
            assertThat(client.admin().history("*", HOUR, 10).holds()).hasSize(1);

            RedisServer promoted = group.failover();

            eventually(() -> {
                client.getMutex("after").tryAcquire().ifPresent(Lease::close);
                assertThat(client.admin().history("after", HOUR, 1).holds()).isNotEmpty();
                assertThat(redisText(promoted)).contains("|after|");
            });
        }
    }

    private static String redisText(RedisServer server) {
        return String.join("", server.strings("HVALS", KEY));
    }

    private static void takeAMillion(Holdfast client) {
        for (int first = 0; first < 1_000_000; first += 200) {
            resultOf(Futures.all(IntStream.range(first, first + 200)
                    .mapToObj(i -> client.getMutex("order:" + i).acquireAsync().thenCompose(Lease::closeAsync))));
        }
    }

    private static void writeAMillion(HistoryStore log) {
        long now = resultOf(log.openHistory());
        for (int batch = 0; batch < 1000; batch++) {
            StringBuilder text =
                    new StringBuilder("#1|w|" + batch + "|" + now + "|86400000|" + CAP + "|0\nc|shop|box|1\n");
            for (int i = batch * 1000; i < (batch + 1) * 1000; i++) {
                text.append("r|order:").append(i).append("|x|").append(now + i).append("|-900|400|100|http-exec-1|\n");
            }
            resultOf(log.appendHistory(text.toString(), 86_400_000, CAP));
        }
    }

    private static HistoryStore logOf(Holdfast client) {
        return (HistoryStore) ((EngineAccess) client).connectedStore().orElseThrow();
    }

    /** Has {@link Clients} watch the log and the threads, and not the server. */
    private record OnlyLocks(String uri) implements StoreFixture {
        @Override
        public void delete(String name) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<String> lockResidue() {
            return List.of();
        }

        @Override
        public List<String> clientResidue() {
            return List.of();
        }
    }
}
