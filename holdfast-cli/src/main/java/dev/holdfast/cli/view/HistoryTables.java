package dev.holdfast.cli.view;

import dev.holdfast.Contention;
import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The words and tables in which the past is shown, with times in one zone. */
public final class HistoryTables {
    private final ZoneId zone;
    private final DateTimeFormatter format;

    /** Shows times in this zone. */
    public HistoryTables(ZoneId zone) {
        this.zone = zone;
        format = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT)
                .withZone(zone);
    }

    /** Lists names with their waiting. */
    public static Table contention(List<Contention> names) {
        Table table = new Table("NAME", "WAITED", "LONGEST", "WAITS", "REFUSED");
        for (Contention name : names) {
            table.add(
                    TerminalText.text(name.name()),
                    span(name.totalWait()),
                    span(name.longestWait()),
                    Long.toString(name.waits()),
                    Long.toString(name.notGranted()));
        }
        return table;
    }

    /** Lists calls, one a row. */
    public Table holds(History history) {
        Table table = new Table(headings().toArray(String[]::new));
        history.holds().forEach(hold -> table.add(row(hold, history.readAt()).toArray(String[]::new)));
        return table;
    }

    /** Says which clock the times are from, and what may be missing from a period that begins at {@code from}. */
    public List<String> notes(History history, Instant from) {
        List<String> notes = new ArrayList<>();
        notes.add(
                history.holds().isEmpty()
                        ? "No call of that name was recorded in that period."
                        : "Times are by the store's clock, in the zone " + zone.getId() + ".");
        if (history.hasMore()) {
            notes.add("Earlier calls are left out. Raise --limit, or"
                    + " narrow the period with --at, which leaves out refusals first.");
        }
        // Whoever asks for all that is kept expects the old records to be gone.
        history.keptSince()
                .filter(kept -> kept.isAfter(from) && (history.isFull() || from.isAfter(Instant.EPOCH)))
                .ifPresent(kept -> notes.add("Records from before " + time(kept)
                        + (history.isFull()
                                ? " were dropped, because the history is full. Raise historySize to keep more."
                                : " are no longer kept.")));
        if (history.dropped() > 0) {
            notes.add("Clients dropped " + history.dropped()
                    + " record(s), of any name, that the store did not take in time.");
        }
        return notes;
    }

    static List<String> headings() {
        return List.of("TIME", "NAME", "MODE", "WAITED", "HELD", "TOKEN", "CLIENT", "HOST", "PID", "THREAD", "END");
    }

    List<String> row(Hold hold, Instant now) {
        String held = hold.granted()
                .map(start -> span(Duration.between(start, hold.ended().orElse(now))))
                .orElse(TerminalText.NONE);
        return List.of(
                time(hold.asked().plus(hold.waited())),
                TerminalText.text(hold.name()),
                hold.token().isPresent() ? LockTables.share(hold.mode(), hold.permits()) : word(hold.mode()),
                span(hold.waited()),
                (hold.state() == Hold.State.UNREPORTED ? "<" : "") + held,
                hold.token().isPresent() ? Long.toString(hold.token().getAsLong()) : TerminalText.NONE,
                TerminalText.text(hold.clientName()),
                TerminalText.text(hold.host()),
                Long.toString(hold.pid()),
                TerminalText.text(hold.thread()),
                end(hold));
    }

    String time(Instant time) {
        return format.format(time);
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static String end(Hold hold) {
        return switch (hold.state()) {
            case HELD -> "still held";
            case RELEASED ->
                "released"
                        + hold.explanation()
                                .map(kept -> ": " + TerminalText.line(kept))
                                .orElse("");
            case LOST ->
                "lost"
                        + hold.lossReason()
                                .map(why -> ": " + word(why).replace('_', ' '))
                                .orElse("");
            case REVOKED ->
                "revoked"
                        + hold.explanation().map(why -> ": " + Text.quote(why)).orElse("");
            case UNREPORTED -> "never reported";
            case NOT_GRANTED ->
                "not granted"
                        + hold.explanation()
                                .map(why -> ": " + TerminalText.text(why))
                                .orElse("");
        };
    }

    private static String span(Duration span) {
        return span.toMillis() < 1000
                ? String.format(Locale.ROOT, span.toMillis() < 10 ? "%.1fms" : "%.0fms", span.toNanos() / 1e6)
                : TerminalText.time(span);
    }
}
