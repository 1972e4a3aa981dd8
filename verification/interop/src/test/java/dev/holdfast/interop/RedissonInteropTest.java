package dev.holdfast.interop;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockHolder;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.redis.store.RedisStoreProvider;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@SuppressWarnings("LockNotBeforeTry")
class RedissonInteropTest {
    private static RedisServer redis;
    private static RedissonClient redisson;

    private final Holdfast holdfast = Holdfast.connect(redis.uri() + "?interop=redisson");
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        Config config = new Config();
        config.useSingleServer().setAddress(redis.uri());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void stop() {
        redisson.shutdown();
        redis.close();
    }

    @AfterEach
    void nothingIsLeft() {
        threads.shutdown();
        try (holdfast) {
            await().until(() ->
                    redis.strings("PUBSUB", "CHANNELS", "holdfast:watch:*").isEmpty());
            await().until(() -> redis.keys().stream().noneMatch(key -> key.matches("holdfast:(lock|queue|waiters).*")));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"order:1", "订单 {7}", "a{b", "}x"})
    void redissonWaitsForHoldfastAndIsWoken(String name) {
        Lease lease = holdfast.getMutex(name).tryAcquire().orElseThrow();
        RLock theirs = redisson.getLock(name);
        assertThat(theirs.tryLock()).isFalse();
        assertThat(theirs.isLocked()).isTrue();
        CompletableFuture<Void> waiting = CompletableFuture.runAsync(() -> cycle(theirs, () -> {}), threads);
        awaitListenerOnRedissonsChannel();

        lease.close();

        // Unwoken, it would sleep for the rest of the 30 s lease.
        assertThat(waiting).succeedsWithin(ofSeconds(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"order:2", "订单 {8}", "c{d", "}y"})
    void holdfastWaitsForRedisson(String name) {
        RLock theirs = redisson.getLock(name);
        theirs.lock();
        Mutex ours = holdfast.getMutex(name);
        assertThat(ours.tryAcquire()).isEmpty();
        LockHolder holder = ours.holder().orElseThrow();
        assertThat(holder.token()).isEmpty();
        assertThat(holder.remaining()).isPresent();
        CompletableFuture<Lease> waiting = ours.acquireAsync();
        awaitListenerOnRedissonsChannel();

        theirs.unlock();

        assertThat(waiting).succeedsWithin(ofSeconds(2));
        waiting.join().close();
    }

    /** With no engine, because a waiter's own timer would find the release too. */
    @ParameterizedTest
    @ValueSource(strings = {"order:3", "订单 {9}", "e{f", "}z"})
    void theWakeUpComesFromRedissonsMessage(String name) {
        List<String> woken = new CopyOnWriteArrayList<>();
        Store.Listener listener = new Store.Listener() {
            @Override
            public void wake(String which, String id) {
                woken.add(which);
            }
        };
        Claimant claimant = new Claimant(new Claimant.Origin("test", "here", 1), "main", null);
        try (Store store = new RedisStoreProvider()
                .open(new StoreUri(redis.uri() + "?interop=redisson"), "c", Duration.ofSeconds(30), listener)) {
            redisson.getLock(name).lock();
            store.acquire(new Request(name, "c:1", 30_000, claimant, Share.EXCLUSIVE, true))
                    .join();
            await("the wake-up that follows subscribing").until(() -> woken.size() == 1);

            redisson.getLock(name).unlock();

            await().until(() -> woken.equals(List.of(name, name)));
            store.release(name, "c:1").join();
        }
    }

    @Test
    void renewalKeepsRedissonOut() {
        LockOptions brief = LockOptions.defaults().withLeaseTime(ofSeconds(1));
        try (Lease lease = holdfast.getMutex("long", brief).tryAcquire().orElseThrow()) {
            await().during(ofSeconds(2))
                    .until(() -> lease.isValid() && !redisson.getLock("long").tryLock());
        }
    }

    @Test
    void aForcedUnlockByRedissonIsALossAndItsNextHolderIsLeftAlone() {
        Lease lease = holdfast.getMutex("forced").tryAcquire().orElseThrow();
        RLock theirs = redisson.getLock("forced");
        theirs.forceUnlock();
        theirs.lock();

        assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);

        assertThat(theirs.isHeldByCurrentThread()).isTrue();
        theirs.unlock();
    }

    @ParameterizedTest
    @CsvSource({"8, 1", "1, 8", "4, 4"})
    void underContentionTheyExcludeEachOtherAndNeitherStarves(int ourThreads, int theirThreads) {
        AtomicBoolean running = new AtomicBoolean(true);
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger ourCycles = new AtomicInteger();
        AtomicInteger theirCycles = new AtomicInteger();
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int i = 0; i < ourThreads + theirThreads; i++) {
            Lock lock = i < ourThreads ? holdfast.getLock("hot") : redisson.getLock("hot");
            AtomicInteger cycles = i < ourThreads ? ourCycles : theirCycles;
            Runnable work = () -> {
                assertThat(inside.incrementAndGet()).isOne();
                LockSupport.parkNanos(50_000);
                cycles.incrementAndGet();
                inside.decrementAndGet();
            };
            workers.add(CompletableFuture.runAsync(
                    () -> {
                        while (running.get()) {
                            cycle(lock, work);
                        }
                    },
                    threads));
        }

        try {
            await().atMost(ofSeconds(30)).until(() -> ourCycles.get() >= 100 && theirCycles.get() >= 100);
        } finally {
            running.set(false);
        }

        assertThat(workers).allSatisfy(worker -> assertThat(worker).succeedsWithin(ofSeconds(10)));
    }

    @Test
    void aPlainSetNxLockIsRespectedBothWays() {
        redis.command("SET", "plain", "theirs", "NX", "PX", "60000");
        Mutex ours = holdfast.getMutex("plain");
        assertThat(ours.tryAcquire()).isEmpty();
        CompletableFuture<Lease> waiting = ours.acquireAsync();
        await().until(() -> redis.keys().contains("holdfast:queue:{plain}"));
        assertThat(redis.command("GET", "plain")).isEqualTo("theirs");

        redis.command("DEL", "plain");

        assertThat(waiting).succeedsWithin(ofSeconds(2));
        assertThat(redis.command("SET", "plain", "theirs", "NX", "PX", "60000")).isNull();
        waiting.join().close();
        assertThat(redis.keys()).doesNotContain("plain");
    }

    @Test
    void clientsThatHaveLeftInteropStillExcludeThoseThatHaveNot() {
        try (Holdfast migrated = Holdfast.connect(redis.uri())) {
            Lease first = holdfast.getMutex("both").tryAcquire().orElseThrow();
            assertThat(migrated.getMutex("both").tryAcquire()).isEmpty();
            first.close();

            Lease second = migrated.getMutex("both").tryAcquire().orElseThrow();
            assertThat(holdfast.getMutex("both").tryAcquire()).isEmpty();
            assertThat(second.token()).isGreaterThan(first.token());
            second.close();
        }
    }

    private static void awaitListenerOnRedissonsChannel() {
        await().until(() ->
                !redis.strings("PUBSUB", "CHANNELS", "redisson_lock__channel:*").isEmpty());
    }

    private static void cycle(Lock lock, Runnable work) {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }
}
