package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most waiters of a long queue rest, and their client's heartbeat keeps their places. */
class LongQueueTest extends Scenario {
    private static final int WAITERS = 300;
    private static final LockOptions FAIR = LockOptions.defaults().withFairness(true);

    @ParameterizedTest
    @ValueSource(strings = {"fair", "reader", "permit"})
    void onlyTheFirstFewRepeatAndAllKeepTheirPlaces(String kind) {
        Holdfast client = proxied();
        Leasable lock = switch (kind) {
            case "fair" -> client.getMutex(NAME, FAIR);
            case "reader" -> client.getReadWriteLock(NAME).readSide();
            default -> client.getSemaphore(NAME, 4);
        };
        Lease held = take(direct);
        List<CompletableFuture<Long>> tokens = enqueue(lock, WAITERS);
        long joinsBefore = joins();
        Stopwatch watch = new Stopwatch();

        throughout(ofSeconds(2), held::checkValid);

        // The 32 that repeat, and perhaps all once more if a stall of this machine has the client reconnect.
        assertThat(joins() - joinsBefore)
                .isLessThanOrEqualTo(32 * (watch.elapsed().toMillis() / 750 + 1) + WAITERS);
        assertThat(direct.admin().inspect(NAME).waiters()).hasSize(WAITERS);
        held.close();
        assertThat(tokens.stream().map(Waits::resultOf)).doesNotHaveDuplicates();
    }

    @Test
    void theWaitersOfSeveralClientsAreServedInOrderAfterTheirOwnPlacesHaveRunOut() {
        Lease held = take(direct);
        List<Mutex> mutexes = List.of(proxied().getMutex(NAME, FAIR), proxied().getMutex(NAME, FAIR));
        List<CompletableFuture<Long>> tokens = new ArrayList<>();
        for (int group = 0; group < 6; group++) {
            tokens.addAll(enqueue(mutexes.get(group % 2), 100));
        }
        throughout(ofSeconds(2), held::checkValid);

        held.close();

        assertThat(tokens.stream().map(Waits::resultOf)).isSorted();
    }

    @Test
    void theWaitersOfAClientThatIsCutOffCostTwoSecondsTogetherAndComeBack() {
        Lease held = take(direct);
        List<CompletableFuture<Long>> tokens = enqueue(proxied().getMutex(NAME, FAIR), WAITERS);
        throughout(ofSeconds(1), held::checkValid);
        CompletableFuture<Lease> last = queueUp(clients.connect().getMutex(NAME));

        proxy.blackHole();
        held.close();

        resultWithin(PROMPTLY, last).close();
        proxy.heal();
        assertThat(tokens.stream().map(Waits::resultOf)).doesNotHaveDuplicates();
    }

    @Test
    void placesThatTheirClientHasAbandonedAreNotKeptAliveInFront() {
        Lease held = take(direct);
        Mutex mutex = proxied().getMutex(NAME, FAIR);
        List<CompletableFuture<Long>> tokens = enqueue(mutex, WAITERS);
        String client = redis.strings("ZRANGE", RedisFixture.queueKey(NAME), "0", "0")
                .get(0)
                .split(":", -1)[0];
        for (int i = 1; i <= 5; i++) {
            redis.command("HSET", "holdfast:waiters:{" + NAME + "}", client + ":90000" + i, "1 x a|b|7|c|");
            redis.command("ZADD", RedisFixture.queueKey(NAME), Integer.toString(i), client + ":90000" + i);
        }
        throughout(ofSeconds(1), held::checkValid);

        held.close();

        resultWithin(PROMPTLY, tokens.get(0));
        tokens.forEach(Waits::resultOf);
    }

    /** Adds waiters that release at once, and returns when they have their places. */
    private List<CompletableFuture<Long>> enqueue(Leasable lock, int count) {
        long before = queuedClients();
        List<CompletableFuture<Long>> tokens = Stream.generate(() -> lock.acquireAsync()
                        .thenCompose(lease -> lease.closeAsync().thenApply(closed -> lease.token())))
                .limit(count)
                .toList();
        eventually(() -> assertThat(queuedClients()).isEqualTo(before + count));
        return tokens;
    }

    private long joins() {
        return Long.parseLong(
                redis.command("INFO", "commandstats").toString().replaceAll("(?s).*cmdstat_zadd:calls=(\\d+).*", "$1"));
    }
}
