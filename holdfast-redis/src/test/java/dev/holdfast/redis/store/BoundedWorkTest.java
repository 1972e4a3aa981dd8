package dev.holdfast.redis.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisConnection;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Redis serves nobody else during a script call, so no number of waiters or holders may make one long. */
class BoundedWorkTest {
    private static final int MANY = 10_000;
    private static final int MOST_COMMANDS = 4000;
    private static final String LIVE = "4102444800000";
    private static final String LAPSED = "1";
    private static final String LOCK = "holdfast:lock:{x}";
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "box", 7), "main", null);

    @AutoClose
    private static final RedisServer redis = RedisServer.start();

    private final Set<String> woken = ConcurrentHashMap.newKeySet();

    @AutoClose
    private final RedisStore store = (RedisStore) new RedisStoreProvider()
            .open(new StoreUri(redis.uri() + "?timeout=30s"), "c", Duration.ofSeconds(30), new Store.Listener() {
                @Override
                public void wake(String name, String id) {
                    woken.add(id);
                }
            });

    @BeforeEach
    void empty() {
        redis.command("FLUSHALL");
    }

    @Test
    void readersFarBackInAQueueDoNotEachReadItsFront() {
        enqueue("x", 1, MANY, LIVE, "r");

        List<Answer> answers = bounded(() -> together(256, i -> ask("x", "c:" + (MANY - i), "r", true, MANY - i)));

        assertThat(answers).allMatch(Answer.Refused.class::isInstance);
    }

    @Test
    void readersThatLeaveDoNotEachWakeTheFront() {
        enqueue("x", 1, MANY, LIVE, "r");

        bounded(() -> together(256, i -> store.release("x", "c:" + (MANY - i))));

        eventually(() -> assertThat(woken).hasSize(128).contains("c:1", "c:128"));
    }

    @Test
    void releasesOfManyNamesWakeEveryReaderThatFits() {
        for (int i = 0; i < 64; i++) {
            resultOf(ask("n" + i, "writer:" + i, "x", false, 0));
            enqueue("n" + i, 1 + 100 * i, 100, LIVE, "r");
        }

        assertThat(bounded(() -> together(64, i -> store.release("n" + i, "writer:" + i))))
                .containsOnly(true);

        eventually(() -> assertThat(woken).hasSize(6400));
    }

    @Test
    void aReleaseWakesTheLiveWaiterBehindAnyNumberOfDeadOnes() {
        resultOf(ask("x", "writer:1", "x", false, 0));
        enqueue("x", 1, MANY, LAPSED, "x");
        enqueue("x", MANY + 1, 2, LIVE, "x");

        assertThat(bounded(() -> resultOf(store.release("x", "writer:1")))).isTrue();

        eventually(() -> assertThat(woken).containsExactly("c:" + (MANY + 1)));
    }

    @Test
    void aWaiterThatGivesUpWakesTheLiveOneBehindAnyNumberOfDeadOnes() {
        resultOf(ask("x", "reader:1", "r", false, 0));
        enqueue("x", 1, 1, LIVE, "x");
        enqueue("x", 2, MANY, LAPSED, "x");
        enqueue("x", MANY + 2, 1, LIVE, "r");

        assertThat(bounded(() -> resultOf(ask("x", "c:1", "x", false, 1)))).isInstanceOf(Answer.Refused.class);

        eventually(() -> assertThat(woken).containsExactly("c:" + (MANY + 2)));
    }

    @Test
    void oneAttemptGetsPastDeadWaitersButNotPastALiveOneBehindThem() {
        enqueue("x", 1, MANY, LAPSED, "x");
        enqueue("y", 1, MANY, LAPSED, "x");
        enqueue("y", MANY + 1, 1, LIVE, "x");

        assertThat(bounded(() -> resultOf(ask("x", "new:1", "x", false, 0)))).isInstanceOf(Answer.Granted.class);
        assertThat(bounded(() -> resultOf(ask("y", "new:2", "x", false, 0)))).isInstanceOf(Answer.Refused.class);
    }

    @Test
    void waitersKeepTheirOrderWhileDeadOnesAreCleared() {
        enqueue("x", 1, MANY, LAPSED, "x");

        List<Answer> answers = bounded(() -> together(20, i -> ask("x", "new:" + i, "x", true, 0)));

        assertThat(answers).map(answer -> ((Answer.Refused) answer).ticket()).isSorted();
        assertThat(((Answer.Refused) answers.get(0)).retryMillis()).isOne();
    }

    @Test
    void lapsedReadersAreSweptInSteps() {
        hold(1, MANY, LAPSED, "r");
        redis.command("HSET", LOCK, "shared", "r 1");

        assertThat(bounded(() -> resultOf(ask("x", "new:1", "x", false, 0)))).isInstanceOf(Answer.Granted.class);
    }

    @Test
    void aSweepInStepsGivesBackExactlyThePermitsThatLapsed() {
        hold(1, 3000, LIVE, "p1/10000");
        hold(3001, 7000, LAPSED, "p1/10000");
        redis.command("HSET", LOCK, "shared", "p10000/10000 1");

        assertThat(bounded(() -> resultOf(ask("x", "new:1", "p7001/10000", false, 0))))
                .isInstanceOf(Answer.Refused.class);
        assertThat((String) redis.command("HGET", LOCK, "shared")).matches("p3000/10000 \\d{13}");
        assertThat(resultOf(ask("x", "new:2", "p7000/10000", false, 0))).isInstanceOf(Answer.Granted.class);
    }

    @Test
    void theLiveHolderIsFoundAmongManyThatLapsedSinceTheLastSweep() {
        hold(1, MANY, LAPSED, "r");
        hold(MANY + 1, 1, LIVE, "r");
        redis.command("HSET", LOCK, "shared", "r " + LIVE);

        assertThat(bounded(() -> resultOf(store.holder("x")))
                        .orElseThrow()
                        .entry()
                        .id())
                .isEqualTo("c:" + (MANY + 1));
    }

    @Test
    void allHoldersAreReadInPages() {
        hold(1, MANY, LIVE, "r");
        redis.command("HSET", LOCK, "shared", "r " + LIVE);

        assertThat(bounded(() -> resultOf(store.inspect("x", Integer.MAX_VALUE, 0)))
                        .holders())
                .hasSize(MANY);
    }

    @Test
    void longQueuesAreInspectedInSeveralCalls() {
        enqueue("x", 1, 1000, LIVE, "r");

        assertThat(bounded(() -> together(16, i -> store.inspect("x", 1000, 1000))))
                .allMatch(found -> found.queue().size() == 1000);
    }

    /** Runs an action, and requires that no script call has many commands, or one that reads all holders. */
    private static <T> T bounded(Supplier<T> action) {
        try (RedisConnection monitor = redis.connect()) {
            monitor.command("MONITOR");
            T result = action.get();
            redis.command("ECHO", "the end");
            int most = 0;
            int commands = 0;
            List<String> wholeReads = new ArrayList<>();
            for (String line = ""; !line.endsWith("\"the end\""); line = String.valueOf(monitor.receive())) {
                commands = line.contains(" lua] ") ? commands + 1 : line.contains("\"EVAL") ? 0 : commands;
                most = Math.max(most, commands);
                if (line.contains("\"HRANDFIELD\" \"" + LOCK + "\" \"2147") || line.contains("\"HGETALL\"")) {
                    wholeReads.add(line);
                }
            }
            assertThat(most).as("commands of the longest call").isBetween(1, MOST_COMMANDS);
            // The last few holders may be read at once.
            assertThat(wholeReads).noneMatch(line -> redis.integer("HLEN", LOCK) > 1000);
            return result;
        }
    }

    /** Sends operations while Redis stands still, so that they share calls. */
    private static <T> List<T> together(int count, IntFunction<CompletableFuture<T>> operation) {
        redis.freeze();
        List<CompletableFuture<T>> replies =
                IntStream.range(0, count).mapToObj(operation).toList();
        redis.thaw();
        return replies.stream().map(Waits::resultOf).toList();
    }

    private CompletableFuture<Answer> ask(String name, String id, String share, boolean queue, long ticket) {
        return store.acquire(new Request(name, id, 60_000, CLAIMANT, Share.parse(share), queue, ticket, 0, null, null));
    }

    /** Adds places whose tickets are the numbers in their ids. */
    private static void enqueue(String name, int first, int count, String lapses, String share) {
        List<String> queue = new ArrayList<>(List.of("ZADD", "holdfast:queue:{" + name + "}"));
        List<String> waiters = new ArrayList<>(List.of("HSET", "holdfast:waiters:{" + name + "}"));
        for (int i = first; i < first + count; i++) {
            queue.addAll(List.of(Integer.toString(i), "c:" + i));
            waiters.addAll(List.of("c:" + i, lapses + " " + share + " " + CLAIMANT.encode()));
        }
        redis.command(queue.toArray(String[]::new));
        redis.command(waiters.toArray(String[]::new));
    }

    private static void hold(int first, int count, String lapses, String share) {
        List<String> write = new ArrayList<>(List.of("HSET", LOCK));
        for (int i = first; i < first + count; i++) {
            write.addAll(List.of("+c:" + i, lapses + " " + share + " 1 2 3 " + CLAIMANT.encode()));
        }
        redis.command(write.toArray(String[]::new));
    }
}
