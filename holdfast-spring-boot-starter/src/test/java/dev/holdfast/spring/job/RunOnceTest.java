package dev.holdfast.spring.job;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import reactor.core.publisher.Mono;

/** Two instances. The test plays their schedulers, and sets their clocks. */
class RunOnceTest {
    private static final Instant NOON = Instant.parse("2020-05-02T12:00:00Z");

    private final String uri = "memory:" + UUID.randomUUID();
    private final App a = new App(uri).with("report.days=30");
    private final App b = new App(uri).with("report.days=30");
    private final AtomicInteger runs = new AtomicInteger();

    @AfterEach
    void close() {
        a.close();
        b.close();
    }

    @Test
    void aCronTickRunsOnceHoweverLateTheOthersAre() {
        start();
        at(a, NOON).daily(runs::incrementAndGet);
        at(b, NOON.minusMillis(3)).daily(runs::incrementAndGet);
        at(b, NOON.plus(Duration.ofHours(20))).daily(runs::incrementAndGet);
        assertThat(runs).hasValue(1);

        at(b, NOON.plus(Duration.ofDays(1))).daily(runs::incrementAndGet);
        at(a, NOON.plus(Duration.ofDays(1))).daily(runs::incrementAndGet);
        assertThat(runs).hasValue(2);
    }

    @Test
    void instancesThatStartedAtDifferentTimesShareAFixedRate() {
        start();
        for (int minute = 0; minute < 5; minute++) {
            at(a, NOON.plusSeconds(60L * minute + 10)).everyMinute(runs::incrementAndGet);
            at(b, NOON.plusSeconds(60L * minute + 55)).everyMinute(runs::incrementAndGet);
        }
        assertThat(runs).hasValue(5);
    }

    @Test
    void twoCronsAMinuteApartBothRun() {
        start();
        for (App instance : List.of(a, b)) {
            at(instance, NOON.plusMillis(5)).twice(runs::incrementAndGet);
        }
        assertThat(runs).hasValue(1);

        for (App instance : List.of(a, b)) {
            at(instance, NOON.plusMillis(60_005)).twice(runs::incrementAndGet);
        }
        assertThat(runs).hasValue(2);
    }

    @Test
    void aCallByHandDoesNotLeaveAFixedRateBehindForGood() {
        start();
        at(a, NOON.plusSeconds(50)).everyMinute(() -> {});
        for (int minute = 2; minute < 6; minute++) {
            at(a, NOON.plusSeconds(60L * minute + 10)).everyMinute(() -> {});
        }

        at(b, NOON.plusSeconds(60L * 5 + 30)).everyMinute(runs::incrementAndGet);

        assertThat(runs).hasValue(0);
    }

    @Test
    void aLongPeriodIsRememberedToItsEnd() {
        start();
        Instant period = Instant.EPOCH.plus(Duration.ofDays(30 * 600));
        at(a, period).monthly(runs::incrementAndGet);
        a.store.pause(Duration.ofDays(29));
        at(b, period.plus(Duration.ofDays(29))).monthly(runs::incrementAndGet);
        assertThat(runs).hasValue(1);

        at(b, period.plus(Duration.ofDays(30))).monthly(runs::incrementAndGet);
        assertThat(runs).hasValue(2);
    }

    @Test
    void aRareCronIsRememberedUntilItsNextTick() {
        start();
        Instant first = Instant.parse("2020-04-01T00:00:00Z");

        at(a, first.minusSeconds(1)).quarterly(runs::incrementAndGet);
        a.store.pause(Duration.ofDays(90));
        at(b, first.plus(Duration.ofDays(90))).quarterly(runs::incrementAndGet);

        assertThat(runs).hasValue(1);
    }

    @Test
    void runsNeverOverlapAndAFailedOneIsNotRepeated() {
        start();
        assertThatIllegalStateException()
                .isThrownBy(() -> at(a, NOON).daily(() -> {
                    at(b, NOON.plus(Duration.ofDays(1))).daily(runs::incrementAndGet);
                    throw new IllegalStateException();
                }));
        at(b, NOON).daily(runs::incrementAndGet);
        assertThat(runs).hasValue(0);
    }

    @Test
    void theRunHasALeaseWhoseLossIsThrown() {
        start();
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> at(a, NOON)
                        .daily(() -> assertThat(
                                        a.store.forceRelease(CurrentLease.get().name()))
                                .isTrue()));
    }

    @Test
    void aMonoFindsItsTickAtEachSubscription() {
        start();
        Mono<String> run = at(a, NOON).reactive();

        assertThat(run.block(WAIT_LIMIT)).isEqualTo("stock");
        assertThat(run.block(WAIT_LIMIT)).isNull();
        at(a, NOON.plusSeconds(3600));
        assertThat(run.block(WAIT_LIMIT)).isEqualTo("stock");
    }

    @Test
    void springsOwnSchedulerGoesThroughTheAnnotation() {
        List<Heartbeat> hearts = List.of(
                a.start(Heartbeat.class).bean(Heartbeat.class),
                b.start(Heartbeat.class).bean(Heartbeat.class));
        long first = Heartbeat.started / 50 - 1;

        eventually(() -> assertThat(
                        hearts.get(0).tokens().size() + hearts.get(1).tokens().size())
                .isGreaterThan(10));

        int count = hearts.get(0).tokens().size() + hearts.get(1).tokens().size();
        assertThat((long) count).isLessThanOrEqualTo(System.currentTimeMillis() / 50 - first + 1);
    }

    private void start() {
        a.start(Reports.class, Timer.class);
        b.start(Reports.class, Timer.class);
    }

    private static Reports at(App instance, Instant now) {
        instance.bean(Timer.class).now = now;
        return instance.bean(Reports.class);
    }

    @SuppressWarnings("serial")
    static class Timer extends ThreadPoolTaskScheduler {
        volatile Instant now = NOON;

        @Override
        public Clock getClock() {
            InstantSource hands = () -> now;
            return hands.withZone(ZoneOffset.UTC);
        }
    }

    static class Reports {
        @RunOnce
        @Scheduled(cron = "0 0 12 * * *")
        @Scheduled(cron = "0 1 12 * * *")
        void twice(Runnable work) {
            work.run();
        }

        @RunOnce
        @Scheduled(cron = "0 0 0 1 1/3 *")
        void quarterly(Runnable work) {
            work.run();
        }

        @RunOnce(name = "daily")
        @Scheduled(cron = "0 0 21 * * *", zone = "Asia/Tokyo")
        void daily(Runnable work) {
            work.run();
        }

        @RunOnce
        @Scheduled(fixedRateString = "PT1M")
        void everyMinute(Runnable work) {
            work.run();
        }

        @RunOnce
        @Scheduled(fixedDelayString = "${report.days}", timeUnit = TimeUnit.DAYS)
        void monthly(Runnable work) {
            work.run();
        }

        @RunOnce
        @WithLock(name = "stock")
        @Scheduled(cron = "@hourly")
        Mono<String> reactive() {
            return Mono.just(CurrentLease.get().name());
        }
    }

    @EnableScheduling
    static class Heartbeat {
        static final long started = System.currentTimeMillis();
        private final List<Long> tokens = new CopyOnWriteArrayList<>();

        @RunOnce
        @Scheduled(fixedRate = 50)
        void beat() {
            tokens.add(CurrentLease.get().token());
        }

        List<Long> tokens() {
            return tokens;
        }
    }
}
