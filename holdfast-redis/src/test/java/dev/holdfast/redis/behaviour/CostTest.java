package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.redis.process.ManyNamesProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What locking costs, in counts rather than times. */
@SuppressWarnings("LockNotBeforeTry")
class CostTest extends Scenario {
    /** Four for callbacks and four for listeners. */
    private static final int THREADS_ON_DEMAND = 8;

    @Test
    void anUncontendedCycleIsTwoRoundTrips() {
        Holdfast a = proxied();
        DistributedLock lock = a.getLock(NAME);
        proxy.resetCounters();

        for (int i = 0; i < 50; i++) {
            lock.lock();
            lock.unlock();
            take(a).close();
        }
        assertThat(requestsBesidesPings()).isEqualTo(Map.of("EVALSHA", 200L));
    }

    @Test
    void gettingALockReenteringAndAskingAboutItsLeaseSendNothing() {
        Holdfast a = proxied();
        a.getLock(NAME).lock();
        proxy.resetCounters();

        for (int i = 0; i < 1000; i++) {
            DistributedLock lock = a.getLock(NAME);
            lock.lock();
            assertThat(lock.isHeldByCurrentThread()).isTrue();
            assertThat(lock.currentLease().isValid()).isTrue();
            assertThat(lock.currentLease().remaining()).isPositive();
            lock.unlock();
        }
        // Its reply shows that everything sent before it has been counted.
        a.getLock(NAME).unlock();
        assertThat(requestsBesidesPings()).isEqualTo(Map.of("EVALSHA", 1L));
    }

    @Test
    void theParkedWaitersOfAClientTogetherSendOneRequestEach750MillisAndOneNoticeEach500() {
        Mutex b = proxied().getMutex(NAME);
        try (Lease held = take(direct)) {
            List<CompletableFuture<Lease>> waiters =
                    Stream.generate(b::acquireAsync).limit(100).toList();
            awaitPlace(b);

            Stopwatch watch = new Stopwatch();
            proxy.resetCounters();
            throughout(ofSeconds(3), () -> assertThat(queuedClients()).isOne());
            long calls = scriptCalls();
            long millis = watch.elapsed().toMillis();
            assertThat(calls).isBetween(2L, millis / 750 + 1 + millis / 500 + 1);
            assertThat(requestsBesidesPings()).containsOnlyKeys("EVALSHA");
            waiters.forEach(waiter -> waiter.cancel(false));
        }
    }

    @Test
    void threadsConnectionsAndSubscriptionsDoNotGrowWithLocksOrWaiters() {
        int names = 1000;
        Holdfast b = proxied();
        int threadsWhenIdle = clients.newThreads().size();

        List<Lease> held = IntStream.range(0, names)
                .mapToObj(i -> direct.getMutex("name:" + i).tryAcquire().orElseThrow())
                .toList();
        List<CompletableFuture<Void>> waiters = IntStream.range(0, 3 * names)
                .mapToObj(i -> b.getMutex("name:" + i % names).acquireAsync().thenCompose(Lease::closeAsync))
                .toList();
        eventually(() -> assertThat(redis.strings("KEYS", "holdfast:queue:*")).hasSize(names));
        assertThat(redis.strings("PUBSUB", "CHANNELS"))
                .as("one for each client")
                .hasSize(2);
        // A stall of this machine may have the client try a spare connection for a moment.
        within(PROMPTLY, () -> assertThat(proxy.openConnections()).isEqualTo(2));

        held.forEach(Lease::close);
        waiters.forEach(Waits::resultOf);
        assertThat(clients.newThreads()).hasSizeLessThanOrEqualTo(threadsWhenIdle + THREADS_ON_DEMAND);
        assertThat(proxy.requests("SUBSCRIBE")).isOne();
    }

    @Test
    @Timeout(400)
    void heapAndKeysStayFlatOver200000Names() throws InterruptedException {
        try (ChildJvm child = ChildJvm.of(ManyNamesProcess.class)
                .jvmOptions("-Xmx32m", "-XX:+ExitOnOutOfMemoryError")
                .start(redis.uri())) {
            List<Long> heap = new ArrayList<>();
            for (int round = 0; round < ManyNamesProcess.ROUNDS; round++) {
                heap.add(Long.parseLong(child.awaitLine("heap ").substring("heap ".length())));
                within(PROMPTLY, () -> assertThat(store.lockResidue()).isEmpty());
                child.send("go on");
            }
            assertThat(child.awaitExit(WAIT_LIMIT)).isZero();
            // Keeping even the smallest object for each name would take 2.9 MB.
            assertThat(Collections.max(heap) - heap.get(0))
                    .as("growth over %s", heap)
                    .isLessThan(1 << 20);
        }
    }

    /** The store may probe an idle connection at any time. */
    private Map<String, Long> requestsBesidesPings() {
        return proxy.requestsByCommand().entrySet().stream()
                .filter(entry -> !entry.getKey().equals("PING"))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
