package dev.holdfast.redis.store.connection;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockingLookupsTest {
    private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    @AfterEach
    void leavesNoThread() {
        timers.shutdownNow();
        assertThat(threads).noneMatch(Thread::isAlive);
    }

    @Test
    void aNameThatHangsIsAskedForOnceAndHoldsUpNoOther() {
        try (BlockingLookups lookups = new BlockingLookups(timers, WAIT_LIMIT)) {
            BlockingLookups.Lookup<String> hangs = lookups.of(() -> resolve("hangs"));
            List<CompletableFuture<String>> hanging = List.of(hangs.get(), hangs.get());

            resultOf(lookups.of(() -> resolve("well")).get());

            eventually(() -> assertThat(asked).containsExactlyInAnyOrder("hangs", "well"));
            assertThat(hanging).noneMatch(CompletableFuture::isDone);
        }
    }

    @Test
    void aLookupEndsAtTheTimeout() {
        try (BlockingLookups lookups = new BlockingLookups(timers, ofMillis(50))) {
            assertThat(failureOf(lookups.of(() -> resolve("hangs")).get())).isInstanceOf(BlockingLookups.Stalled.class);
        }
    }

    @Test
    void aNameIsAskedForEachTimeAndIdleThreadsEnd() {
        try (BlockingLookups lookups = new BlockingLookups(timers, WAIT_LIMIT)) {
            BlockingLookups.Lookup<String> well = lookups.of(() -> resolve("well"));
            resultOf(well.get());
            resultOf(well.get());

            eventually(() -> assertThat(asked).containsExactly("well", "well"));
            eventually(() -> assertThat(threads).noneMatch(Thread::isAlive));
        }
    }

    private String resolve(String host) throws UnknownHostException {
        threads.add(Thread.currentThread());
        asked.add(host);
        try {
            new CountDownLatch(host.equals("hangs") ? 1 : 0).await();
            return host;
        } catch (InterruptedException e) {
            throw new UnknownHostException(host);
        }
    }
}
