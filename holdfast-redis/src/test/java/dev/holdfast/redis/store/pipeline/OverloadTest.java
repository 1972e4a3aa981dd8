package dev.holdfast.redis.store.pipeline;

import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.Waits;
import dev.holdfast.redis.store.RedisStoreProvider;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the store serves first when it is flooded, in counts rather than times, and what a full stack does to it. */
class OverloadTest {
    private static final int FLOOD = 64 * Backlog.BATCH;
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("shop", "host", 42), "main", "");

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.before(redis);

    @AutoClose
    private final Store store = open(proxy.uri());

    /** On a busy machine the store would replace a connection that is slow for a moment, and fail what is on it. */
    @BeforeEach
    void keepTheConnection() {
        resultOf(renew("warm-up", 30_000));
        proxy.refuseNewConnections();
    }

    @Test
    void aRenewalPassesAFloodOfAcquisitions() {
        assertThat(servedBefore(() -> renew("x", 5000), i -> acquire("n" + i))).isLessThan(FLOOD / 4);
    }

    @Test
    void aReleasePassesAFloodOfAcquisitions() {
        assertThat(servedBefore(() -> store.release("x", "c:1"), i -> acquire("n" + i)))
                .isLessThan(FLOOD / 4);
    }

    @Test
    void theRenewalOfAShortLeasePassesThoseOfLongOnes() {
        assertThat(servedBefore(() -> renew("x", 1000), i -> renew("n" + i, 600_000)))
                .isLessThan(FLOOD / 4);
    }

    @Test
    void noAcquisitionPassesTheReleaseBeforeIt() {
        resultOf(acquire("x"));

        CompletableFuture<Answer> again = onIoThread(() -> {
            for (int i = 0; i < FLOOD; i++) {
                var unused = store.release("n" + i, "c:1");
            }
            var unused = store.release("x", "c:1");
            return store.acquire(new Request("x", "c:2", 30_000, CLAIMANT, Share.EXCLUSIVE, false));
        });

        assertThat(resultOf(again)).isInstanceOf(Answer.Granted.class);
    }

    @Test
    void aStackThatOverflowsAtAnyStepOfASubmissionLeavesNoOperationHanging() {
        CompletableFuture<?>[] accepted = new CompletableFuture<?>[300];

        assertThat(submitOnTheWayUp(accepted)).isEqualTo(accepted.length);

        Stream.of(accepted).forEach(Waits::resultOf);
        resultOf(renew("afterwards", 1000));
    }

    /** Descends to the end of the stack, and tries a submission at each depth from there. Returns how many it made. */
    @SuppressWarnings("InfiniteRecursion")
    private int submitOnTheWayUp(CompletableFuture<?>[] accepted) {
        int count = 0;
        try {
            count = submitOnTheWayUp(accepted);
            if (count < accepted.length) {
                accepted[count] = renew("x", 1000);
                count++;
            }
        } catch (StackOverflowError expected) {
            // The next frame up has a little more room.
        }
        return count;
    }

    /** Submits a flood, and the urgent operation at the flood's first reply. Returns how much of the flood came first. */
    private long servedBefore(Supplier<CompletableFuture<?>> urgent, IntFunction<CompletableFuture<?>> one) {
        IntStream.range(0, 50).forEach(i -> resultOf(renew("none", 1000)));
        return resultOf(onIoThread(() -> {
            List<CompletableFuture<?>> flood =
                    IntStream.range(0, FLOOD).mapToObj(one).toList();
            return flood.get(0)
                    .thenCompose(first -> urgent.get())
                    .thenApply(done ->
                            flood.stream().filter(CompletableFuture::isDone).count());
        }));
    }

    /** While this runs, nothing is sent. */
    private <T> CompletableFuture<T> onIoThread(Supplier<CompletableFuture<T>> work) {
        proxy.holdReplies();
        CompletableFuture<T> result = renew("none", 1000).thenCompose(none -> work.get());
        proxy.releaseReplies();
        return result;
    }

    private CompletableFuture<Answer> acquire(String name) {
        return store.acquire(new Request(name, "c:1", 30_000, CLAIMANT, Share.EXCLUSIVE, false));
    }

    private CompletableFuture<?> renew(String name, long millis) {
        return store.renew(new Renewal(name, "c:1", millis, null));
    }

    private static Store open(String uri) {
        return new RedisStoreProvider().open(new StoreUri(uri), "c", Duration.ofSeconds(30), new Store.Listener() {});
    }
}
