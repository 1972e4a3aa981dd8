package dev.holdfast.spring;

import dev.holdfast.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * Finds the tick for which a run was scheduled. Each instance reads the clock that its own scheduler follows, so skew
 * changes when it asks, but not which tick it asks for.
 */
interface Ticks {

    /** Returns the tick of a run that starts now. */
    Instant due(Instant now);

    /** Returns the milliseconds over which punctual instances come for one tick. */
    long period();

    private static Instant startOfPeriod(long millis, long period) {
        return Job.tickAt(Instant.ofEpochMilli(millis), Duration.ofMillis(period));
    }

    /** The latest time that matches. Spring makes up for no others, however late a run starts. */
    record Cron(CronExpression expression, Supplier<ZoneId> zone) implements Ticks {
        private static final long LOOK_BACK_SECONDS = Duration.ofDays(30 * 366).toSeconds();
        /** Timers count elapsed time, so a clock that was set back meanwhile makes a run look early. */
        private static final Duration MOST_EARLY = Duration.ofMinutes(1);

        @Override
        public Instant due(Instant now) {
            Instant last = latestUpTo(now);
            Instant next = after(now.getEpochSecond());
            if (next == null) {
                return last;
            }
            Duration early = Duration.between(now, next);
            boolean isNext = early.compareTo(MOST_EARLY) <= 0
                    && early.compareTo(Duration.between(last, next).dividedBy(10)) <= 0;
            return isNext ? next : last;
        }

        @Override
        public long period() {
            return 0;
        }

        /** An expression only looks ahead, so this searches for the last second from which it sees the past. */
        private Instant latestUpTo(Instant now) {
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
    record Delay(long period) implements Ticks {
        @Override
        public Instant due(Instant now) {
            return startOfPeriod(now.toEpochMilli(), period);
        }
    }

    /** The period in which the run was due. A late run would otherwise take the tick of the next one. */
    final class Rate implements Ticks {
        private final long period;
        private long next = Long.MAX_VALUE;

        Rate(long period) {
            this.period = period;
        }

        @Override
        public long period() {
            return period;
        }

        @Override
        public synchronized Instant due(Instant now) {
            long millis = now.toEpochMilli();
            long due = millis <= next ? millis : millis - (millis - next) % period;
            next = due + period;
            return startOfPeriod(due, period);
        }
    }
}
