package dev.holdfast.spring.autoconfigure;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Contention;
import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.Holdfast;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** The endpoint's views of the past, with the field names of the command's JSON. Bad input is an illegal argument. */
final class HistoryViews {
    private final Holdfast holdfast;
    private volatile EngineAccess.@Nullable OwnWaits ownWaits;

    HistoryViews(Holdfast holdfast) {
        this.holdfast = holdfast;
    }

    /** Has this client rank its own waits, for when the store has no history. */
    void rankWaitsOf(Holdfast client) {
        ownWaits = ((EngineAccess) client).rankOwnWaits();
    }

    /** Returns the pattern that matches only this name. */
    static String patternOf(String name) {
        return name.replaceAll("[*?\\\\]", "\\\\$0");
    }

    Map<String, Object> history(String pattern, @Nullable String since, @Nullable String at, int limit) {
        History history;
        if (at == null) {
            history = holdfast.admin().history(pattern, period(since, Duration.ofDays(365)), limit);
        } else {
            Instant end = instant(at);
            history = holdfast.admin().history(pattern, end.minus(period(since, Duration.ZERO)), end, limit);
        }
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("readAt", history.readAt().toString());
        history.keptSince().ifPresent(value -> json.put("keptSince", value.toString()));
        json.put("full", history.isFull());
        json.put("dropped", history.dropped());
        json.put("more", history.hasMore());
        json.put("holds", history.holds().stream().map(HistoryViews::hold).toList());
        return json;
    }

    Map<String, Object> contention(String pattern, @Nullable String since, int limit) {
        Duration period = period(since, Duration.ofHours(1));
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("source", "history");
        List<Contention> names;
        try {
            names = holdfast.admin().contention(pattern, period, limit);
        } catch (ConfigurationException noHistory) {
            names = List.of();
        } catch (StoreUnavailableException e) {
            names = List.of();
            json.put("historyError", String.valueOf(e.getMessage()));
        }
        EngineAccess.OwnWaits own = ownWaits;
        if (names.isEmpty() && own != null) {
            json.put("source", "instance");
            names = own.top(pattern, period, limit);
        }
        json.put("mostWaiting", names.stream().map(HistoryViews::waiting).toList());
        return json;
    }

    private static Duration period(@Nullable String since, Duration otherwise) {
        if (since == null) {
            return otherwise;
        }
        try {
            return Limits.span("The period", DurationStyle.detectAndParse(since, ChronoUnit.SECONDS));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("since is " + Text.quote(since) + ". Give a time such as 90s or 2h.", e);
        }
    }

    private static Instant instant(String at) {
        try {
            // A plus sign that was not escaped arrives as a space.
            return OffsetDateTime.parse(at.replace(' ', '+')).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "at is " + Text.quote(at) + ". Give a time such as 2026-03-01T02:14:00Z.", e);
        }
    }

    private static Map<String, Object> hold(Hold hold) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", hold.name());
        json.put("state", word(hold.state()));
        hold.lossReason().ifPresent(value -> json.put("lossReason", word(value)));
        hold.explanation().ifPresent(value -> json.put("explanation", value));
        hold.token().ifPresent(value -> json.put("token", Long.toString(value)));
        json.put("clientName", hold.clientName());
        json.put("host", hold.host());
        json.put("pid", hold.pid());
        json.put("thread", hold.thread());
        json.put("mode", word(hold.mode()));
        json.put("permits", hold.permits());
        json.put("asked", hold.asked().toString());
        json.put("waitedMillis", hold.waited().toMillis());
        hold.granted().ifPresent(value -> json.put("granted", value.toString()));
        hold.ended().ifPresent(value -> json.put("ended", value.toString()));
        return json;
    }

    private static Map<String, Object> waiting(Contention name) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", name.name());
        json.put("waits", name.waits());
        json.put("notGranted", name.notGranted());
        json.put("totalWaitMillis", name.totalWait().toMillis());
        json.put("longestWaitMillis", name.longestWait().toMillis());
        return json;
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
