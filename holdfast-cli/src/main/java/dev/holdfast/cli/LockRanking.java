package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Contention;
import dev.holdfast.LockState;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.cli.view.HistoryJson;
import dev.holdfast.cli.view.HistoryTables;
import dev.holdfast.cli.view.Json;
import dev.holdfast.cli.view.LockJson;
import dev.holdfast.cli.view.LockTables;
import dev.holdfast.cli.view.Table;
import dev.holdfast.cli.view.TerminalText;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The longest holds and the longest queues of one pass over the store, and the most waiting in its history. */
final class LockRanking {
    private static final Comparator<LockState> OLDEST =
            Comparator.comparing(lock -> lock.holders().get(0).since().orElse(Instant.MAX));
    private static final Comparator<LockState> MOST_WANTED =
            Comparator.<LockState>comparingInt(lock -> -lock.waiters().size()).thenComparing(OLDEST);

    private static final int MOST_CONTENDED = 1000;

    private final int size;
    private final Duration period;
    private List<Contention> contended = List.of();
    private List<LockState> holds = List.of();
    private List<LockState> queues = List.of();
    private @Nullable String historyError;
    private long locks;
    private long waiters;

    private LockRanking(Duration period, int size) {
        this.period = period;
        this.size = size;
    }

    static LockRanking of(Admin admin, String pattern, Duration period, int size) {
        LockRanking ranking = new LockRanking(period, size);
        LockPages.walk(admin, pattern, page -> {
            ranking.add(page);
            return true;
        });
        try {
            ranking.contended = admin.contention(pattern, period, Math.min(size, MOST_CONTENDED));
        } catch (ConfigurationException noHistory) {
            // The store keeps none, or this user may not read it. The present is still worth showing.
        } catch (StoreUnavailableException e) {
            ranking.historyError = String.valueOf(e.getMessage());
        }
        return ranking;
    }

    List<String> lines(Instant now) {
        List<String> lines = new ArrayList<>();
        lines.add(now.truncatedTo(ChronoUnit.SECONDS) + "  " + locks + " held, " + waiters + " waiting");
        section("Longest holds", holds, now, lines);
        section("Longest queues", queues, now, lines);
        if (!contended.isEmpty()) {
            lines.addAll(List.of("", "Most waiting in the last " + TerminalText.time(period)));
            HistoryTables.contention(contended).print(lines::add);
        }
        if (historyError != null) {
            lines.addAll(List.of(
                    "",
                    "The history could not be read, so the most waiting is left out.",
                    TerminalText.line(historyError)));
        }
        return lines;
    }

    Json json(Instant now) {
        return new Json()
                .put("time", now.truncatedTo(ChronoUnit.MILLIS))
                .put("held", locks)
                .put("waiting", waiters)
                .put("longestHolds", holds.stream().map(LockJson::of).toList())
                .put("longestQueues", queues.stream().map(LockJson::of).toList())
                .put(
                        "mostWaiting",
                        contended.isEmpty()
                                ? null
                                : contended.stream().map(HistoryJson::of).toList())
                .put("historyError", historyError);
    }

    private void add(List<LockState> page) {
        locks += page.size();
        waiters += page.stream().mapToInt(lock -> lock.waiters().size()).sum();
        holds = best(holds, page.stream(), OLDEST);
        queues = best(queues, page.stream().filter(lock -> !lock.waiters().isEmpty()), MOST_WANTED);
    }

    private List<LockState> best(List<LockState> soFar, Stream<LockState> more, Comparator<LockState> order) {
        Set<String> names = new HashSet<>();
        return Stream.concat(soFar.stream(), more)
                .sorted(order)
                .filter(lock -> names.add(lock.name()))
                .limit(size)
                .toList();
    }

    private static void section(String title, List<LockState> ranked, Instant now, List<String> lines) {
        if (!ranked.isEmpty()) {
            lines.addAll(List.of("", title));
            Table table = LockTables.summary();
            ranked.forEach(lock -> table.add(LockTables.summaryRow(lock, now)));
            table.print(lines::add);
        }
    }
}
