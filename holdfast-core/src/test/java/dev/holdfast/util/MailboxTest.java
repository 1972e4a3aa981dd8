package dev.holdfast.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MailboxTest {
    @AutoClose
    private final TimerThread timers = new TimerThread();

    private final List<Integer> order = new CopyOnWriteArrayList<>();
    private final Mailbox mailbox = new Mailbox(timers.retries()) {
        @Override
        protected void recover(Throwable cause) {
            order.add(0);
        }

        @Override
        public Scheduler scheduler() {
            return timers;
        }
    };

    @Test
    void aTaskThatThrowsIsRepeatedOnceAfterRecoveryAndTheOthersGoOn() {
        timers.start();

        mailbox.post(() -> {
            order.add(1);
            throw new IllegalStateException("expected");
        });
        mailbox.post(() -> order.add(2));

        await().untilAsserted(() -> assertThat(order).containsExactly(1, 0, 1, 0, 2));
    }

    @Test
    void aTaskThatLacksMemoryIsRepeatedUntilItHasSome() {
        AtomicInteger attempts = new AtomicInteger();
        timers.start();

        mailbox.post(() -> {
            if (attempts.incrementAndGet() < 4) {
                throw new OutOfMemoryError("expected");
            }
            order.add(1);
        });

        await().untilAsserted(() -> assertThat(order).containsExactly(0, 0, 0, 1));
    }

    @Test
    void anEndlessStreamCapturesNeitherItsPosterNorTheTimerThread() {
        CompletableFuture<Void> otherTimer = new CompletableFuture<>();
        timers.start();

        mailbox.post(new Runnable() {
            @Override
            public void run() {
                if (!otherTimer.isDone()) {
                    mailbox.post(this);
                }
            }
        });
        timers.at(timers.now(), () -> otherTimer.complete(null));

        assertThat(otherTimer).succeedsWithin(Duration.ofSeconds(10));
    }

    @Test
    void tasksOfManyThreadsAllRunAloneAndInEachThreadsOrder() throws InterruptedException {
        int each = 50_000;
        int[] inOrder = new int[4];
        int[] total = {0};
        List<Thread> threads = IntStream.range(0, inOrder.length)
                .mapToObj(poster -> new Thread(() -> IntStream.range(0, each)
                        .forEach(i -> mailbox.post(() -> {
                            total[0]++;
                            inOrder[poster] += inOrder[poster] == i ? 1 : 0;
                        }))))
                .toList();

        timers.start();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        CompletableFuture<Void> drained = new CompletableFuture<>();
        mailbox.post(() -> drained.complete(null));
        drained.join();

        assertThat(inOrder).containsOnly(each);
        assertThat(total[0]).isEqualTo(each * inOrder.length);
    }
}
