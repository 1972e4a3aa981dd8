package dev.holdfast.bench.report;

import static dev.holdfast.bench.subject.Subject.HOLDFAST;

import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.RepeatedResults;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.result.Results.Held;
import dev.holdfast.bench.subject.Subject;
import java.util.ArrayList;
import java.util.List;

/** Finds every figure in which another subject beats Holdfast, by however little. */
final class PeerWins {
    record Win(String setting, Subject peer, String measure, String theirs, String ours) {}

    private PeerWins() {}

    static List<Win> in(Results results) {
        List<Win> wins = new ArrayList<>();
        for (BenchmarkCase which : results.cases()) {
            RepeatedResults theirs = results.series(which).orElseThrow();
            results.series(which.of(which.subject().counterpart()))
                    .ifPresent(ours -> compare(which, theirs, ours, wins));
        }
        for (Held held : results.holdings()) {
            HoldResult theirs = held.holding();
            results.holding(HOLDFAST, theirs.locks(), theirs.lease())
                    .ifPresent(ours -> compare(held.subject(), theirs, ours, wins));
        }
        // A difference that the tables round away is a tie.
        wins.removeIf(win -> win.theirs().equals(win.ours()));
        return wins;
    }

    private static void compare(BenchmarkCase which, RepeatedResults theirs, RepeatedResults ours, List<Win> wins) {
        for (Metric measure : Metric.values()) {
            if (measure.appliesTo(which.workload()) && measure.isBetter(theirs, ours)) {
                wins.add(new Win(
                        which.setting(), which.subject(), measure.label, measure.format(theirs), measure.format(ours)));
            }
        }
    }

    private static void compare(Subject peer, HoldResult theirs, HoldResult ours, List<Win> wins) {
        if (theirs.lost() < ours.lost()) {
            wins.add(new Win("held", peer, "lost", Units.count(theirs.lost()), Units.count(ours.lost())));
        }
        if (theirs.takeSeconds() < ours.takeSeconds()) {
            wins.add(new Win(
                    "held",
                    peer,
                    "time to take",
                    Units.micros(theirs.takeSeconds() * 1e6),
                    Units.micros(ours.takeSeconds() * 1e6)));
        }
        if (theirs.bytesPerLock() < ours.bytesPerLock()) {
            wins.add(new Win(
                    "held", peer, "heap/lock", Units.bytes(theirs.bytesPerLock()), Units.bytes(ours.bytesPerLock())));
        }
    }
}
