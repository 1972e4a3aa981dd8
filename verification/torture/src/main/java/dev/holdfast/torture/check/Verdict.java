package dev.holdfast.torture.check;

import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.TargetLock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the checks make of a history. */
public final class Verdict {
    private final History history;
    private final List<Finding> findings = new ArrayList<>();
    private final Map<Promise, Long> checked = new EnumMap<>(Promise.class);

    private Verdict(History history) {
        this.history = history;
    }

    /** Checks the history of a run whose leases had this length. */
    public static Verdict of(History history, Duration lease) {
        Verdict verdict = new Verdict(history);
        Excuses excuses = new Excuses(history, lease.toNanos());
        new SafetyChecks(history, excuses, verdict).run();
        new LossChecks(history, excuses, verdict).run();
        new LivenessChecks(history, excuses, verdict).run();
        new BalanceCheck(history, excuses, verdict).run();
        verdict.findings.sort(Comparator.comparingLong(Finding::time));
        return verdict;
    }

    /** Returns what was judged. */
    public History history() {
        return history;
    }

    /** Returns every finding, excused or not, by time. */
    public List<Finding> findings() {
        return findings;
    }

    /** Returns the findings that nothing excuses. */
    public List<Finding> broken() {
        return findings.stream().filter(finding -> finding.excuse().isEmpty()).toList();
    }

    /** Returns how many cases of a promise were looked at. */
    public long checked(Promise promise) {
        return checked.getOrDefault(promise, 0L);
    }

    void count(Promise promise, long cases) {
        checked.merge(promise, cases, Long::sum);
    }

    void add(Promise promise, long time, TargetLock target, String text, Optional<String> excuse) {
        findings.add(new Finding(promise, time, Optional.of(target), text, excuse));
    }

    void add(Promise promise, long time, String text) {
        findings.add(new Finding(promise, time, Optional.empty(), text, Optional.empty()));
    }
}
