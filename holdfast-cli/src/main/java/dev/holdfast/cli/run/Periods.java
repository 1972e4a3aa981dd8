package dev.holdfast.cli.run;

import dev.holdfast.Job;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;

/** The periods of {@code --every}, counted on the wall clock of a zone from the start of 1970. */
public record Periods(Duration length, ZoneId zone) {
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Duration WEEK = Duration.ofDays(7);
    /** Cron starts commands on whole minutes, so this puts the cut as far from every start as it can be. */
    private static final Duration MOST_EARLY = Duration.ofSeconds(30);

    /** Checks the length. */
    public Periods {
        if (length.compareTo(Duration.ofSeconds(1)) < 0 || length.compareTo(YEAR) > 0) {
            throw new IllegalArgumentException("--every is " + Text.of(length) + ". Give a period from 1s to 365d.");
        }
    }

    /** Returns the start of the period that a call belongs to. A call just before a period belongs to that one. */
    public Instant tickAt(Instant call) {
        ZonedDateTime time =
                call.plus(StopTiming.min(MOST_EARLY, length.dividedBy(4))).atZone(zone);
        LocalDateTime start = LocalDateTime.ofInstant(
                Job.tickAt(time.toLocalDateTime().toInstant(ZoneOffset.UTC), length), ZoneOffset.UTC);
        ZoneOffsetTransition change = zone.getRules().getTransition(start);
        if (change != null && change.isGap()) {
            return change.getInstant();
        }
        // When the clocks go back, a period that fits in the repeated hour comes twice, and any other grows longer.
        boolean comesTwice =
                change != null && length.compareTo(change.getDuration().abs()) <= 0;
        return comesTwice
                ? start.toInstant(time.getOffset())
                : start.atZone(zone).toInstant();
    }

    /** Tells whether a change of that zone's clocks has put this call in the same period as its schedule's last one. */
    boolean followsClockChange(Instant call, ZoneId machine) {
        Instant last = call.atZone(machine)
                .toLocalDateTime()
                .minus(length)
                .atZone(machine)
                .toInstant();
        return last.isBefore(call) && tickAt(last).equals(tickAt(call));
    }

    /** Returns how long the store must remember a run: to the end of its period, and a week more for late calls. */
    Duration memory() {
        return StopTiming.min(length.plus(WEEK), YEAR);
    }

    OffsetDateTime onWallClock(Instant tick) {
        return tick.atZone(zone).toOffsetDateTime();
    }
}
