package dev.holdfast.spring.internal.plan;

import dev.holdfast.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * Finds the tick for which a run was scheduled. Each instance reads the clock that its own scheduler follows, so skew
 * changes when it asks, but not which tick it asks for.
 */
interface TickSchedule {
    /** Timers count elapsed time, so a clock that was set back meanwhile makes a run look early. */
    Duration MOST_EARLY = Duration.ofMinutes(1);

    /**
     * Returns the tick of a run that starts now. Whether it is early is judged on all the method's schedules together,
     * or a punctual run of one would take the tick of another. With every schedule turned off, a call can only be by
     * hand, and is a tick of its own.
     */
    static Instant due(List<TickSchedule> schedules, Instant now) {
        Instant last = schedules.stream()
                .map(ticks -> ticks.last(now))
                .max(Comparator.naturalOrder())
                .orElse(now);
        return schedules.stream()
                .flatMap(ticks -> Stream.ofNullable(ticks.next(now)))
                .min(Comparator.naturalOrder())
                .filter(next -> {
                    Duration early = Duration.between(now, next);
                    return early.compareTo(MOST_EARLY) <= 0
                            && early.compareTo(Duration.between(last, next).dividedBy(10)) <= 0;
                })
                .orElse(last);
    }

    /** Returns the tick of a run that starts now, and is not early. */
    Instant last(Instant now);

    /** Returns the tick for which a run that starts now may be early, if this schedule follows the clock. */
    default @Nullable Instant next(Instant now) {
        return null;
    }

    /** Returns for how long, at most, calls may go on counting as the tick of a run that starts now. */
    Duration span(Instant now);

    private static Instant startOfPeriod(long millis, long period) {
        return Job.tickAt(Instant.ofEpochMilli(millis), Duration.ofMillis(period));
    }

    /** The latest time that matches. Spring makes up for no others, however late a run starts. */
    record Cron(CronExpression expression, Supplier<ZoneId> zone) implements TickSchedule {
        private static final long LOOK_BACK_SECONDS = Duration.ofDays(30 * 366).toSeconds();

        @Override
        public @Nullable Instant next(Instant now) {
            return after(now.getEpochSecond());
        }

        /** To the time after the next, since the run may be early for that one. */
        @Override
        public Duration span(Instant now) {
            Instant next = next(now);
            Instant end = next == null ? null : next(next);
            return Duration.between(now, end == null ? now.plusSeconds(LOOK_BACK_SECONDS) : end);
        }

        /** An expression only looks ahead, so this searches for the last second from which it sees the past. */
        @Override
        public Instant last(Instant now) {
            long high = now.getEpochSecond();
            long low = high - LOOK_BACK_SECONDS;
            Instant latest = Instant.ofEpochSecond(low);
            while (low < high) {
                long middle = low + (high - low) / 2;
                Instant match = after(middle);
                if (match == null || match.isAfter(now)) {
                    high = middle;
                } else {
                    latest = match;
                    low = Math.max(middle + 1, match.getEpochSecond());
                }
            }
            return latest;
        }

        private @Nullable Instant after(long second) {
            ZonedDateTime next = expression.next(Instant.ofEpochSecond(second).atZone(zone.get()));
            return next == null ? null : next.toInstant();
        }
    }

    /** The period in which the run starts. One instance's runs are a whole period apart, so it never repeats one. */
    record Delay(long period) implements TickSchedule {
        @Override
        public Duration span(Instant now) {
            return Duration.ofMillis(period);
        }

        @Override
        public Instant last(Instant now) {
            return startOfPeriod(now.toEpochMilli(), period);
        }
    }

    /** The period in which the run was due. A late run would otherwise take the tick of the next one. */
    final class Rate implements TickSchedule {
        /** So many late runs in a row show that the phase is wrong, as after a call by hand before the first run. */
        private static final int LATE_RUNS = 3;

        private static final long MOST_JITTER_MILLIS = 1000;

        private final long period;
        private long next = Long.MAX_VALUE;
        private int lateRuns;
        private long leastLate;

        Rate(long period) {
            this.period = period;
        }

        @Override
        public Duration span(Instant now) {
            return Duration.ofMillis(period);
        }

        @Override
        public synchronized Instant last(Instant now) {
            long millis = now.toEpochMilli();
            long late = millis <= next ? 0 : (millis - next) % period;
            long due = millis - late + correction(late);
            next = due + period;
            return startOfPeriod(due, period);
        }

        /** Returns by how much to move the phase later. */
        private long correction(long late) {
            leastLate = lateRuns == 0 ? late : Math.min(leastLate, late);
            lateRuns = late > Math.min(period / 10, MOST_JITTER_MILLIS) ? lateRuns + 1 : 0;
            if (lateRuns < LATE_RUNS) {
                return 0;
            }
            lateRuns = 0;
            return leastLate;
        }
    }
}
