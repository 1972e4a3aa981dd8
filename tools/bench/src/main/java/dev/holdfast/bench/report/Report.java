package dev.holdfast.bench.report;

import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.result.RepeatedResults;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.result.Results.Held;
import dev.holdfast.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of a run. Those with nothing in them are left out. */
public final class Report {
    private static final String LEGEND = "Medians of the repeats; max wait and least share are the worst repeat's."
            + " A share of 1.00 is an equal one.";

    private final Results results;

    public Report(Results results) {
        this.results = results;
    }

    public String toText() {
        return tables().map(Table::toText).collect(Collectors.joining("\n"))
                + results.warnings().stream().map(text -> "\nWARNING: " + text).collect(Collectors.joining());
    }

    public String toMarkdown() {
        return "# Benchmark results\n\n"
                + results.warnings().stream()
                        .map(text -> "**Warning:** " + text + "\n\n")
                        .collect(Collectors.joining())
                + tables().map(Table::toMarkdown).collect(Collectors.joining("\n"));
    }

    private Stream<Table> tables() {
        return Stream.of(
                        facts(),
                        cycles("A service, with 1 ms of added round trip", Workload.SERVICE, true),
                        cycles("Cycles on loopback", Workload.COMPARED, false),
                        cycles("Cycles with 1 ms of added round trip", Workload.COMPARED, true),
                        cycles("Several holders", Workload.SHARED, false),
                        cycles("Hand-offs as the queue grows", Workload.HAND_OFFS, false),
                        holdings(),
                        queues(),
                        peerWins(),
                        verdicts())
                .filter(table -> !table.isEmpty());
    }

    private Table facts() {
        Table table = new Table("This run", "", 2, List.of("item", "value"));
        results.facts().forEach((name, value) -> table.add(List.of(name, value)));
        return table;
    }

    private Table cycles(String title, List<Workload> workloads, boolean delayed) {
        List<String> header = new ArrayList<>(List.of("workload", "subject"));
        List<Metric> measures = Stream.of(Metric.values())
                .filter(measure -> workloads.stream().anyMatch(measure::appliesTo))
                .toList();
        measures.forEach(measure -> header.add(measure.label));
        header.add(3, "slowest to fastest");
        Table table = new Table(title, LEGEND, 2, header);
        for (BenchmarkCase which : results.cases()) {
            if (which.delayed() == delayed && workloads.contains(which.workload())) {
                RepeatedResults series = results.series(which).orElseThrow();
                List<String> row = new ArrayList<>(
                        List.of(which.workload().id(), which.subject().label()));
                for (Metric measure : measures) {
                    row.add(measure.appliesTo(which.workload()) ? measure.format(series) : "-");
                }
                row.add(3, spread(series));
                table.add(row);
            }
        }
        return table;
    }

    private static String spread(RepeatedResults series) {
        return series.samples().size() == 1
                ? "one window"
                : Units.number(series.min(CycleResult::rate)) + " to " + Units.number(series.max(CycleResult::rate));
    }

    private Table holdings() {
        Table table = new Table(
                "Locks held for three leases",
                "Taken by 50 threads. The heap includes each lock's name and handle. The CPU is the client's and Redis's.",
                1,
                List.of(
                        "subject",
                        "locks",
                        "lease",
                        "time to take",
                        "CPU/renewal",
                        "heap/lock",
                        "lapsed in the store",
                        "reported lost"));
        for (Held held : results.holdings()) {
            HoldResult holding = held.holding();
            table.add(List.of(
                    held.subject().label(),
                    Units.count(holding.locks()),
                    Units.time(holding.lease()),
                    Units.micros(holding.takeSeconds() * 1e6),
                    Units.micros(holding.renewalMicros()),
                    Units.bytes(holding.bytesPerLock()),
                    Units.count(holding.lapsed()),
                    holding.invalid().isPresent()
                            ? Units.count(holding.invalid().getAsInt())
                            : "-"));
        }
        return table;
    }

    private Table queues() {
        Table table = new Table(
                "Long queues",
                "Asynchronous waiters of 4 clients on one name. Each releases as soon as it is granted.",
                1,
                List.of("kind", "waiters", "Redis's share of a core at rest", "time to drain", "out of order"));
        for (QueueResult queue : results.queues()) {
            table.add(List.of(
                    queue.kind().toString().toLowerCase(Locale.ROOT),
                    Units.count(queue.waiters()),
                    Units.number(100 * queue.restingCpu()) + "%",
                    Units.micros(queue.drainSeconds() * 1e6),
                    queue.kind() == QueueResult.Kind.FAIR ? Units.count(queue.outOfOrder()) : "-"));
        }
        return table;
    }

    private Table peerWins() {
        Table table = new Table(
                "Where a peer wins",
                "By any margin. A lock that starves its waiters has low percentiles: see its max wait and share too.",
                3,
                List.of("workload", "peer", "measure", "the peer", "Holdfast"));
        for (PeerWins.Win win : PeerWins.in(results)) {
            table.add(List.of(win.setting(), win.peer().label(), win.measure(), win.theirs(), win.ours()));
        }
        return table;
    }

    private Table verdicts() {
        List<TargetResult> all = new Targets(results).verdicts();
        List<TargetResult> judged =
                all.stream().filter(verdict -> verdict.figure().isPresent()).toList();
        String caption =
                judged.size() == all.size() ? "" : "This run measured " + judged.size() + " of the " + all.size() + ".";
        Table table =
                new Table("Targets", caption, 2, List.of("workload", "Holdfast's", "target", "this run", "verdict"));
        for (TargetResult verdict : judged) {
            table.add(List.of(
                    verdict.workload(), verdict.target(), verdict.wanted(), verdict.measured(), verdict.outcome()));
        }
        return table;
    }
}
