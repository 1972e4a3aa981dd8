package dev.holdfast.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerThreadTest {

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 300})
    void timersRunByTimeAndThenInOrderOfArrivalUnlessCancelled(int distinctTimes) {
        Random random = new Random(distinctTimes);
        Manual timers = new Manual();
        List<Planned> kept = new ArrayList<>();
        List<Integer> ran = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            int order = i;
            long time = 1L + random.nextInt(distinctTimes);
            kept.add(new Planned(time, order, timers.at(time, () -> ran.add(order))));
            if (random.nextInt(3) == 0) {
                Scheduler.Timer cancelled = kept.remove(random.nextInt(kept.size())).timer;
                cancelled.cancel();
                cancelled.cancel();
            }
        }
        assertThat(timers.size()).isEqualTo(kept.size());
        assertThat(timers.runNext()).as("a timer ran early").isFalse();

        timers.runUntil(distinctTimes);

        kept.sort(Comparator.comparingLong(Planned::time));
        assertThat(ran).isEqualTo(kept.stream().map(Planned::order).toList());
        assertThat(timers.nextTime()).isEqualTo(Scheduler.NEVER);
    }

    @Test
    void cancelledTimersLeaveNothingBehind() {
        Manual timers = new Manual();
        IntStream.range(0, 1000)
                .mapToObj(i -> timers.at(7 + i % 3, () -> {}))
                .toList()
                .forEach(Scheduler.Timer::cancel);

        assertThat(timers.size()).isZero();
        assertThat(timers.nextTime()).isEqualTo(Scheduler.NEVER);
    }

    @Test
    void aTimerThatJoinsARunningBatchRunsOnce() {
        int threads = 4;
        int each = 20_000;
        AtomicIntegerArray runs = new AtomicIntegerArray(threads * each);
        try (TimerThread timers = new TimerThread()) {
            timers.start();
            IntStream.range(0, threads)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> IntStream.range(thread * each, (thread + 1) * each)
                                    .forEach(i -> {
                                        timers.at(0, () -> runs.incrementAndGet(i));
                                        timers.at(0, () -> {}).cancel();
                                    }),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            await().until(() -> timers.nextTime() == Scheduler.NEVER);
        }
        assertThat(IntStream.range(0, runs.length()).map(runs::get).distinct()).containsExactly(1);
    }

    private record Planned(long time, int order, Scheduler.Timer timer) {}

    private static final class Manual extends TimerThread {
        private long now;

        @Override
        public long now() {
            return now;
        }

        void runUntil(long time) {
            now = time;
            boolean more = true;
            while (more) {
                more = runNext();
            }
        }
    }
}
