package dev.holdfast.torture.report;

import static dev.holdfast.torture.history.TimeSpan.SECOND;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.holdfast.torture.check.Finding;
import dev.holdfast.torture.check.Promise;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.Journal;
import dev.holdfast.torture.history.RecordedFault;
import dev.holdfast.torture.history.RecordedProcess;
import dev.holdfast.torture.history.TargetLock;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A verdict as text. */
public final class Summary {
    private static final int MOST_SHOWN = 20;

    private Summary() {}

    /** Returns the figures of a run, a line for each promise, and the first of those that were broken. */
    public static String of(String title, Verdict verdict) {
        History history = verdict.history();
        Formatter text = new Formatter(Locale.ROOT);
        text.format("%s: %d s%n", title, history.span().length() / SECOND);
        text.format(
                "Grants: %,d, of which %,d were local hand-offs. %s%n",
                history.holds().size(),
                history.handOffs(),
                tally(history.holds().stream().map(Hold::target).map(Summary::label)));
        text.format(
                "Faults: %,d. %s%n",
                history.faults().size(), tally(history.faults().stream().map(RecordedFault::name)));
        text.format(
                "Stale tokens refused: %,d. Longest recovery: %.1f s. Share of the time in which data could be lost: %.1f%%%n",
                history.fenced(),
                history.notes(Event.RECOVERED).stream()
                                .mapToLong(note -> note.span().length())
                                .max()
                                .orElse(0)
                        / (double) SECOND,
                100 * forgetfulShare(history));
        text.format(
                "Clients were stalled for %.0f%% of the time. The less, the sharper the checks of timing.%n%n",
                100 * stalledShare(history));
        text.format("%-44s %18s %7s  %s%n", "Promise", "Checked", "Broken", "Not promised under");
        for (Promise promise : Promise.values()) {
            List<Finding> found = verdict.findings().stream()
                    .filter(finding -> finding.promise() == promise)
                    .toList();
            String line = String.format(
                    Locale.ROOT,
                    "%-44s %,9d %-8s %7d  %s",
                    promise.text(),
                    verdict.checked(promise),
                    promise.unit(),
                    found.stream().filter(finding -> finding.excuse().isEmpty()).count(),
                    tally(found.stream().flatMap(finding -> finding.excuse().stream())));
            text.format("%s%n", line.stripTrailing());
        }
        List<Finding> broken = verdict.broken();
        text.format("%n%s%n", broken.isEmpty() ? "No promise was broken." : "BROKEN: " + broken.size());
        broken.stream()
                .limit(MOST_SHOWN)
                .forEach(finding -> text.format(
                        "%9.3f s  %s, %s: %s%n",
                        (finding.time() - history.span().start()) / (double) SECOND,
                        finding.promise(),
                        finding.target().map(Summary::label).orElse("run"),
                        finding.text()));
        return text.toString();
    }

    static String label(TargetLock target) {
        return target.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static double stalledShare(History history) {
        List<RecordedProcess> processes = history.processes().stream()
                .filter(process -> process.client() != Journal.CONDUCTOR)
                .toList();
        long stalled = processes.stream()
                .mapToLong(process -> history.span().within(process.stalls()))
                .sum();
        return (double) stalled
                / Math.max(
                        1,
                        history.span().length()
                                * processes.stream()
                                        .map(RecordedProcess::client)
                                        .distinct()
                                        .count());
    }

    /** Averaged over the names. */
    private static double forgetfulShare(History history) {
        long total = 0;
        for (TargetLock target : TargetLock.values()) {
            RangeSet<Long> times = TreeRangeSet.create();
            history.faults().stream()
                    .filter(fault -> fault.forgotten().contains(target))
                    .forEach(fault -> times.add(fault.span().range()));
            total += history.span().within(times);
        }
        return (double) total
                / TargetLock.values().length
                / Math.max(1, history.span().length());
    }

    private static String tally(Stream<String> words) {
        return words.collect(groupingBy(word -> word, TreeMap::new, counting())).entrySet().stream()
                .map(entry -> entry.getKey() + " " + entry.getValue())
                .collect(joining(", "));
    }
}
