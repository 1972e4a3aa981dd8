package dev.holdfast.cli.view;

import dev.holdfast.util.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time as an operator gives it. It spans its last unit, so {@code 02:14} is that whole minute. */
public record Moment(Instant start, Instant end) {
    private static final Pattern FORM = Pattern.compile("(?:(?<date>\\d{4}-\\d\\d-\\d\\d)[T ])?"
            + "(?<time>\\d?\\d:\\d\\d(?<seconds>:\\d\\d(?:\\.(?<fraction>\\d{1,9}))?)?) ?(?<zone>Z|[+-][\\d:]+)?");

    /** Reads a time. One without a date is the last that the clock showed, and one without a zone is in that of now. */
    public static Moment parse(String text, ZonedDateTime now) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw notATime(text);
        }
        try {
            ZoneId zone = parts.group("zone") == null ? now.getZone() : ZoneOffset.of(parts.group("zone"));
            String clock = parts.group("time");
            LocalTime time = LocalTime.parse(clock.indexOf(':') == 1 ? "0" + clock : clock);
            ZonedDateTime there = now.withZoneSameInstant(zone);
            LocalDate date = parts.group("date") != null
                    ? LocalDate.parse(parts.group("date"))
                    : there.toLocalDate().minusDays(time.isAfter(there.toLocalTime()) ? 1 : 0);
            Instant start = ZonedDateTime.of(date, time, zone).toInstant();
            return new Moment(start, start.plus(lastUnit(parts)).minusNanos(1));
        } catch (DateTimeException e) {
            throw notATime(text);
        }
    }

    private static Duration lastUnit(Matcher parts) {
        String fraction = parts.group("fraction");
        if (fraction != null) {
            return Duration.ofNanos((long) Math.pow(10, 9 - fraction.length()));
        }
        return Duration.ofSeconds(parts.group("seconds") == null ? 60 : 1);
    }

    private static IllegalArgumentException notATime(String text) {
        return new IllegalArgumentException(Text.quote(text)
                + " is not a time of day. Write it like 02:14, '2026-03-01 02:14:05' or 2026-03-01T02:14Z.");
    }
}
