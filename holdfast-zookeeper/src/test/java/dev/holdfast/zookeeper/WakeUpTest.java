package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the store with no engine, whose timer would hide a wake-up that never came. */
class WakeUpTest {
    private static final int CLIENTS = 3;
    private static final int WORKERS = 9;
    private static final int ROUNDS = 20;
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("app", "host", 7), "main", null);

    private final String name = "order:" + UUID.randomUUID();
    private final Map<String, Semaphore> wakeUps = new ConcurrentHashMap<>();
    private final Map<String, Share> holders = new HashMap<>();
    private final List<Store> stores =
            IntStream.range(0, CLIENTS).mapToObj(this::open).toList();
    private long lastWriter;
    private long lastOfAll;

    @AfterEach
    void close() {
        stores.forEach(Store::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x r r", "p1/4 p2/4 p3/4 p1/4", "x r p1/3 p2/3"})
    void everyWaiterIsWokenWhenItFitsAndNoSooner(String mix) {
        List<Share> shares = Stream.of(mix.split(" ", -1)).map(Share::parse).toList();
        List<CompletableFuture<Void>> workers = IntStream.range(0, WORKERS)
                .mapToObj(
                        seed -> CompletableFuture.runAsync(() -> work(seed, shares), task -> new Thread(task).start()))
                .toList();

        workers.forEach(worker -> resultWithin(ofSeconds(90), worker));
        assertThat(ZooKeeperFixture.SHARED.lockResidue()).isEmpty();
    }

    private void work(int seed, List<Share> shares) {
        Random random = new Random(seed);
        Store store = stores.get(seed % CLIENTS);
        for (int round = 0; round < ROUNDS; round++) {
            String id = "c" + seed % CLIENTS + ":" + (seed * ROUNDS + round);
            Request request = new Request(name, id, 30_000, CLAIMANT, shares.get(random.nextInt(shares.size())), true);
            Semaphore wakeUp = new Semaphore(0);
            wakeUps.put(id, wakeUp);
            boolean patient = random.nextInt(5) > 0;
            Answer answer = resultOf(store.acquire(request));
            while (patient && answer instanceof Answer.Refused refused) {
                boolean soon = refused.retryMillis() < 100;
                assertThat(soon || ZooKeeperFixture.call(() -> wakeUp.tryAcquire(WAIT_LIMIT.toMillis(), MILLISECONDS)))
                        .as("%s was woken", id)
                        .isTrue();
                wakeUp.drainPermits();
                answer = resultOf(store.acquire(request));
            }
            if (answer instanceof Answer.Granted granted) {
                enter(request, granted.token());
                assertThat(resultOf(store.renew(new Renewal(name, id, 30_000, null)))
                                .held())
                        .isTrue();
                leave(id);
            }
            assertThat(resultOf(store.release(name, id))).isEqualTo(answer instanceof Answer.Granted);
        }
    }

    private synchronized void enter(Request request, long token) {
        boolean exclusive = request.share().equals(Share.EXCLUSIVE);
        assertThat(holders.values().stream().reduce(Share::plus).stream()).allMatch(request.share()::fitsBeside);
        assertThat(token).isGreaterThan(exclusive ? lastOfAll : lastWriter);
        holders.put(request.id(), request.share());
        lastOfAll = Math.max(lastOfAll, token);
        lastWriter = exclusive ? token : lastWriter;
    }

    private synchronized void leave(String id) {
        holders.remove(id);
    }

    private Store open(int number) {
        Store.Listener listener = new Store.Listener() {
            @Override
            public void wake(String name, String id) {
                wakeUps.get(id).release();
            }
        };
        return new ZooKeeperStoreProvider()
                .open(new StoreUri(ZooKeeperFixture.SHARED.uri()), "c" + number, ofSeconds(30), listener);
    }
}
