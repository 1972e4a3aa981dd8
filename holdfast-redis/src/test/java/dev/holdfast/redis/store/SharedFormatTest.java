package dev.holdfast.redis.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.LockMode;
import dev.holdfast.engine.support.StoreLink;
import dev.holdfast.memory.store.MemoryStoreProvider;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scripts keep for holders that share a name, with no engine in between. */
class SharedFormatTest {
    private static final String LOCK = "holdfast:lock:{x}";
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "box", 7), "main", null);
    private static final List<Share> SHARES = List.of(
            Share.EXCLUSIVE, Share.READ, Share.READ, permits(1, 3), permits(1, 3), permits(2, 3), permits(1, 4));

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    @AutoClose
    private static final StoreLink store = open(new RedisStoreProvider(), redis.uri());

    @BeforeEach
    void empty() {
        redis.command("FLUSHALL");
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("holdfast.seeds", 25));
    }

    @Test
    void eachHolderHasAFieldWithItsOwnEndBesideASummary() {
        long token = granted("c:1", permits(2, 5), 30_000);
        granted("c:2", permits(1, 5), 60_000);

        assertThat((String) redis.command("HGET", LOCK, "+c:1"))
                .matches("\\d{13} p2/5 1 " + token + " \\d{13} shop\\|box\\|7\\|main\\|");
        assertThat((String) redis.command("HGET", LOCK, "shared")).matches("p3/5 \\d{13}");
        assertThat(redis.integer("PTTL", LOCK)).isBetween(30_001L, 60_000L);
    }

    @Test
    void aHolderThatLapsesGivesItsShareBackAndCannotBeRenewed() {
        granted("c:1", permits(1, 2), 30_000);
        granted("c:2", permits(1, 2), 50);

        eventually(() -> assertThat(store.inspect("x", 9, 0).join().holders()).hasSize(1));

        assertThat(store.renew(new Renewal("x", "c:2", 30_000, null)).join().held())
                .isFalse();
        granted("c:3", permits(1, 2), 30_000);
        assertThat(redis.strings("HKEYS", LOCK)).containsExactlyInAnyOrder("shared", "+c:1", "+c:3");
    }

    @Test
    void aLiveReaderIsFoundAmongManyThatHaveLapsed() {
        granted("c:0", Share.READ, 30_000);
        IntStream.range(1, 200).forEach(i -> granted("c:" + i, Share.READ, 1000));

        eventually(() ->
                assertThat(store.holder("x").join().orElseThrow().entry().id()).isEqualTo("c:0"));
        eventually(() -> assertThat(store.inspect("x", 2, 0).join().holders()).hasSize(1));
        assertThat(redis.integer("HLEN", LOCK)).isEqualTo(2);
    }

    /** Lua's unpack stops near 8,000 values. */
    @Test
    void fiveThousandReadersAreSweptAndInspectedAtOnce() {
        List<String> write = new ArrayList<>(List.of("HSET", LOCK, "shared", "r 1", "+gone:1", "1 r 1 1 1 a|b|7|c|"));
        IntStream.range(0, 5000).forEach(i -> write.addAll(List.of("+c:" + i, "4102444800000 r 1 2 3 a|b|7|c|")));
        redis.command(write.toArray(String[]::new));

        assertThat(store.inspect("x", Integer.MAX_VALUE, 0).join().holders()).hasSize(5000);
        assertThat(redis.integer("HEXISTS", LOCK, "+gone:1")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "r", "p1/1", "p1/21", "p2/3"})
    void aRepeatOfAGrantedRequestGetsItsToken(String share) {
        long token = granted("c:1", Share.parse(share), 30_000);

        assertThat(granted("c:1", Share.parse(share), 30_000)).isEqualTo(token);
    }

    @Test
    void aRepeatOfARefusedRequestLearnsItsFirstTicket() {
        granted("c:1", Share.EXCLUSIVE, 30_000);
        Request request = new Request("x", "c:2", 30_000, CLAIMANT, Share.READ, true);

        assertThat(((Answer.Refused) store.acquire(request).join()).ticket())
                .isEqualTo(((Answer.Refused) store.acquire(request).join()).ticket());
    }

    @Test
    void besideRedissonReadersLeaveNothingAndRespectItsKey() {
        try (StoreLink interop = open(new RedisStoreProvider(), redis.uri() + "?interop=redisson")) {
            Function<String, Request> reader = id -> new Request("x", id, 30_000, CLAIMANT, Share.READ, false);
            interop.acquire(reader.apply("c:1")).join();
            interop.acquire(new Request("x", "c:2", 1, CLAIMANT, Share.READ, false))
                    .join();
            long granted = System.currentTimeMillis();
            eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(granted + 1));
            interop.release("x", "c:1").join();
            assertThat(redis.keys()).containsExactly("holdfast:token");

            interop.acquire(reader.apply("c:3")).join();
            redis.command("DEL", "x");
            redis.command("HSET", "x", "redisson:1", "1");
            assertThat(interop.acquire(reader.apply("c:4")).join()).isInstanceOf(Answer.Refused.class);
            assertThat(redis.strings("HKEYS", "x")).containsExactly("redisson:1");
        }
    }

    @Test
    void atMaxmemoryAReaderIsStillRenewedAndReleased() {
        granted("c:1", Share.READ, 30_000);
        granted("c:2", Share.READ, 30_000);
        redis.command("CONFIG", "SET", "maxmemory", "1");
        try {
            assertThat(store.renew(new Renewal("x", "c:1", 60_000, null)).join().held())
                    .isTrue();
            assertThat(store.release("x", "c:1").join()).isTrue();
        } finally {
            redis.command("CONFIG", "SET", "maxmemory", "0");
        }
    }

    @Test
    void neitherARecallNorARevocationTouchesAForeignKey() {
        redis.command("SET", LOCK, "theirs");

        assertThat(store.recall("x", "c:1", 0, "why").join()).isFalse();
        assertThat(store.revoke("x", "c:1", "why").join()).isFalse();
        assertThat(store.inspect("x", 9, 9).join().holders()).singleElement().matches(held -> held.entry() == null);
        assertThat(redis.command("GET", LOCK)).isEqualTo("theirs");
    }

    /** The operations are sent together, so that no place lapses among them. Renewals would overtake. */
    @ParameterizedTest
    @MethodSource("seeds")
    void theScriptsDecideAsTheMemoryStoreDoes(int seed) {
        try (StoreLink memory = open(new MemoryStoreProvider(), "memory:model?clock=manual")) {
            Random random = new Random(seed);
            List<Share> shares = random.ints(8, 0, seed % 2 == 0 ? 3 : SHARES.size())
                    .mapToObj(SHARES::get)
                    .toList();
            List<Function<StoreLink, CompletableFuture<?>>> steps = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                steps.add(step(random, shares));
                steps.add(any -> any.inspect("x", 99, 99).thenApply(SharedFormatTest::describe));
            }

            assertThat(outcomes(store, steps)).isEqualTo(outcomes(memory, steps));
        }
    }

    private static Function<StoreLink, CompletableFuture<?>> step(Random random, List<Share> shares) {
        int client = random.nextInt(shares.size());
        String id = "c:" + client;
        int roll = random.nextInt(10);
        if (roll < 3) {
            return any -> any.release("x", id);
        }
        Share share = shares.get(client);
        int writer = shares.indexOf(Share.EXCLUSIVE);
        String beside = share.equals(Share.READ) && roll == 4 && writer >= 0 ? "c:" + writer : null;
        Request request = new Request("x", id, 30_000, CLAIMANT, share, roll < 9, 0, 0, beside, null);
        return any -> any.acquire(request).thenApply(answer -> answer.getClass().getSimpleName());
    }

    private static List<Object> outcomes(StoreLink target, List<Function<StoreLink, CompletableFuture<?>>> steps) {
        List<CompletableFuture<Object>> replies = steps.stream()
                .map(step -> step.apply(target).<Object>handle((value, e) -> e == null ? value : e.getMessage()))
                .toList();
        return replies.stream().map(CompletableFuture::join).toList();
    }

    private static String describe(Occupancy found) {
        return found.holders().stream()
                        .map(held -> held.entry().id() + held.share())
                        .sorted()
                        .toList() + " then "
                + found.queue().stream().map(Place::id).toList();
    }

    private static long granted(String id, Share share, long leaseMillis) {
        Request request = new Request("x", id, leaseMillis, CLAIMANT, share, false);
        return ((Answer.Granted) store.acquire(request).join()).token();
    }

    private static Share permits(int permits, int size) {
        return new Share(LockMode.PERMITS, permits, size);
    }

    private static StoreLink open(StoreProvider provider, String uri) {
        return new StoreLink()
                .connect(provider.open(new StoreUri(uri), "c", Duration.ofSeconds(30), new Store.Listener() {}));
    }
}
