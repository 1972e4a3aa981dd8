package dev.holdfast.bench.report;

import static dev.holdfast.bench.report.TargetResult.Bound.AT_LEAST;
import static dev.holdfast.bench.report.TargetResult.Bound.AT_MOST;
import static dev.holdfast.bench.report.TargetResult.Bound.OVER;
import static dev.holdfast.bench.report.TargetResult.Bound.UNDER;
import static dev.holdfast.bench.subject.Subject.CURATOR;
import static dev.holdfast.bench.subject.Subject.FLOOR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST;
import static dev.holdfast.bench.subject.Subject.HOLDFAST_FAIR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST_FAIR_TUNED;
import static dev.holdfast.bench.subject.Subject.HOLDFAST_TUNED;
import static dev.holdfast.bench.subject.Subject.REDISSON;
import static dev.holdfast.bench.subject.Subject.REDISSON_FAIR;
import static dev.holdfast.bench.subject.Subject.REDISSON_SHARED;
import static dev.holdfast.bench.subject.Subject.SPRING_SPIN;
import static dev.holdfast.bench.workload.Workload.FEW_CLIENTS;
import static dev.holdfast.bench.workload.Workload.FEW_WAITERS;
import static dev.holdfast.bench.workload.Workload.FLEET;
import static dev.holdfast.bench.workload.Workload.HOT;
import static dev.holdfast.bench.workload.Workload.MANY_CLIENTS;
import static dev.holdfast.bench.workload.Workload.MANY_WAITERS;
import static dev.holdfast.bench.workload.Workload.READ_WRITE;
import static dev.holdfast.bench.workload.Workload.RELAY;
import static dev.holdfast.bench.workload.Workload.REQUEST;
import static dev.holdfast.bench.workload.Workload.SALE;
import static dev.holdfast.bench.workload.Workload.SEMAPHORE;
import static dev.holdfast.bench.workload.Workload.SOLO;
import static dev.holdfast.bench.workload.Workload.SPREAD;

import dev.holdfast.bench.report.TargetResult.Bound;
import dev.holdfast.bench.report.TargetResult.Unit;
import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.result.QueueResult.Kind;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What Holdfast sets out to reach. Speeds are ratios, because machines differ. */
final class Targets {
    /** How much a cost may rise and still count as flat: repeats of one case differ by nearly this. */
    private static final double FLAT = 1.25;

    private static final int MANY = QueueResult.MANY_WAITERS;

    private final Results results;
    private final Optional<HoldResult> held;
    private final Optional<HoldResult> small;
    private final Optional<HoldResult> large;

    Targets(Results results) {
        this.results = results;
        held = results.holding(HOLDFAST, HoldResult.LOCKS, HoldResult.SHORT_LEASE);
        small = results.holding(HOLDFAST, HoldResult.LOCKS, HoldResult.DEFAULT_LEASE);
        large = results.holding(HOLDFAST, HoldResult.LOCKS * HoldResult.SCALE_FACTOR, HoldResult.DEFAULT_LEASE);
    }

    List<TargetResult> verdicts() {
        return List.of(
                against(SALE, Metric.BUSY, REDISSON, AT_LEAST, 1.85),
                against(SALE, Metric.P99, REDISSON, AT_MOST, 1),
                fairShare(SALE, HOLDFAST),
                fleetAgainstBestPeer(),
                fairShare(FLEET, HOLDFAST_TUNED),
                against(FLEET, Metric.RATE, HOLDFAST_FAIR_TUNED, REDISSON_FAIR, AT_LEAST, 1.35),
                against(REQUEST, Metric.RATE, HOLDFAST_TUNED, REDISSON, AT_LEAST, 1.7),
                distantSpread(),
                restingCpu(Kind.FAIR),
                restingCpu(Kind.READER),
                restingCpu(Kind.PERMIT),
                new TargetResult(
                        "queues",
                        "of 100,000, out of order",
                        AT_MOST,
                        0,
                        Unit.COUNT,
                        queue(Kind.FAIR, MANY).map(queue -> (double) queue.outOfOrder())),
                new TargetResult(
                        "queues",
                        "time per waiter, 100,000 against 10,000",
                        AT_MOST,
                        FLAT,
                        Unit.RATIO,
                        ratio(
                                queue(Kind.FAIR, MANY).map(QueueResult::microsPerWaiter),
                                queue(Kind.FAIR, QueueResult.WAITERS).map(QueueResult::microsPerWaiter))),
                against(SOLO, Metric.RATE, REDISSON, AT_LEAST, 1.6),
                against(SOLO, Metric.RATE, FLOOR, AT_LEAST, 0.75),
                against(SPREAD, Metric.RATE, REDISSON, AT_LEAST, 4),
                against(SPREAD, Metric.RATE, FLOOR, AT_LEAST, 1),
                against(HOT, Metric.RATE, REDISSON, AT_LEAST, 25),
                against(HOT, Metric.P99, REDISSON, UNDER, 1.0 / 20),
                fairShare(HOT, HOLDFAST),
                against(RELAY, Metric.RATE, REDISSON, AT_LEAST, 8),
                against(RELAY, Metric.RATE, SPRING_SPIN, OVER, 1),
                against(RELAY, Metric.P99, REDISSON, UNDER, 1.0 / 10),
                against(RELAY, Metric.RATE, HOLDFAST_FAIR, REDISSON_FAIR, AT_LEAST, 4),
                against(READ_WRITE, Metric.RATE, REDISSON_SHARED, OVER, 1),
                against(SEMAPHORE, Metric.RATE, REDISSON_SHARED, OVER, 1),
                against(SOLO, Metric.RATE, CURATOR, AT_LEAST, 0.9),
                against(HOT, Metric.RATE, CURATOR, AT_LEAST, 5),
                onSql(SOLO, 1.5),
                onSql(SPREAD, 3),
                onSql(HOT, 2),
                noneLost(
                        "held on PostgreSQL",
                        "lost of 100,000",
                        results.holding(Subject.HOLDFAST_POSTGRESQL, HoldResult.LOCKS, HoldResult.DEFAULT_LEASE)),
                noneLost("held", "lost of 100,000", held),
                new TargetResult("held", "heap per lock", UNDER, 600, Unit.BYTES, held.map(HoldResult::bytesPerLock)),
                noneLost("scale", "lost of 100,000", small),
                noneLost("scale", "lost of 1,000,000", large),
                linear("time per lock", HoldResult::microsPerLock),
                linear("heap per lock", HoldResult::bytesPerLock),
                flatCpu(MANY_CLIENTS, FEW_CLIENTS),
                flatCpu(MANY_WAITERS, FEW_WAITERS));
    }

    private TargetResult against(Workload workload, Metric measure, Subject peer, Bound bound, double limit) {
        return against(workload, measure, peer.counterpart(), peer, bound, limit);
    }

    private TargetResult against(
            Workload workload, Metric measure, Subject ours, Subject peer, Bound bound, double limit) {
        Optional<Double> ratio = ratio(figure(measure, ours, workload), figure(measure, peer, workload));
        String target = variant(ours) + measure.label + " against " + peer.label();
        String setting = workload.id() + (peer.usesZooKeeper() ? " on ZooKeeper" : "");
        return new TargetResult(setting, target, bound, limit, Unit.RATIO, ratio);
    }

    private TargetResult fairShare(Workload workload, Subject ours) {
        Optional<Double> share = figure(Metric.SHARE, ours, workload);
        String target = variant(ours) + "least-served client's share";
        return new TargetResult(workload.id(), target, AT_LEAST, 0.8, Unit.FRACTION, share);
    }

    private TargetResult fleetAgainstBestPeer() {
        Optional<Double> best = Stream.of(Subject.values())
                .filter(subject -> !subject.isHoldfast())
                .flatMap(peer -> figure(Metric.BUSY, peer, FLEET).stream())
                .max(Double::compare);
        Optional<Double> ratio = ratio(figure(Metric.BUSY, HOLDFAST_TUNED, FLEET), best);
        return new TargetResult("fleet", "tuned busy against the best peer", AT_LEAST, 1.15, Unit.RATIO, ratio);
    }

    private TargetResult onSql(Workload workload, double limit) {
        Optional<Double> best = Stream.of(Subject.SPRING_JDBC, Subject.SHEDLOCK)
                .flatMap(peer -> figure(Metric.RATE, peer, workload).stream())
                .max(Double::compare);
        Optional<Double> ratio = ratio(figure(Metric.RATE, Subject.HOLDFAST_POSTGRESQL, workload), best);
        return new TargetResult(
                workload.id() + " on PostgreSQL",
                "cycles/s against the faster peer",
                AT_LEAST,
                limit,
                Unit.RATIO,
                ratio);
    }

    private TargetResult distantSpread() {
        BenchmarkCase ours = new BenchmarkCase(HOLDFAST, SPREAD, true);
        Optional<Double> ratio = ratio(
                results.series(ours).map(Metric.RATE::of),
                results.series(ours.of(FLOOR)).map(Metric.RATE::of));
        return new TargetResult(ours.setting(), "cycles/s against Floor", AT_LEAST, 1, Unit.RATIO, ratio);
    }

    private TargetResult restingCpu(Kind kind) {
        String target = "Redis's share of a core, 10,000 " + kind.toString().toLowerCase(Locale.ROOT) + " waiters";
        Optional<Double> share = queue(kind, QueueResult.WAITERS).map(QueueResult::restingCpu);
        return new TargetResult("queues", target, UNDER, 0.05, Unit.FRACTION, share);
    }

    private Optional<QueueResult> queue(Kind kind, int waiters) {
        return results.queues().stream()
                .filter(queue -> queue.kind() == kind && queue.waiters() == waiters)
                .findFirst();
    }

    private static String variant(Subject ours) {
        return switch (ours) {
            case HOLDFAST_FAIR -> "fair ";
            case HOLDFAST_TUNED -> "tuned ";
            case HOLDFAST_FAIR_TUNED -> "fair tuned ";
            default -> "";
        };
    }

    private static TargetResult noneLost(String workload, String target, Optional<HoldResult> holding) {
        return new TargetResult(workload, target, AT_MOST, 0, Unit.COUNT, holding.map(one -> (double) one.lost()));
    }

    private TargetResult linear(String what, Function<HoldResult, Double> perLock) {
        Optional<Double> ratio = ratio(large.map(perLock), small.map(perLock));
        return new TargetResult("scale", what + ", 1,000,000 against 100,000", AT_MOST, FLAT, Unit.RATIO, ratio);
    }

    private TargetResult flatCpu(Workload many, Workload few) {
        Optional<Double> ratio =
                ratio(figure(Metric.REDIS_CPU, HOLDFAST, many), figure(Metric.REDIS_CPU, HOLDFAST, few));
        String target = "Redis CPU per hand-off, " + many.id() + " against " + few.id();
        return new TargetResult("scale", target, AT_MOST, FLAT, Unit.RATIO, ratio);
    }

    private Optional<Double> figure(Metric measure, Subject subject, Workload workload) {
        return results.series(new BenchmarkCase(subject, workload, Workload.SERVICE.contains(workload)))
                .map(measure::of);
    }

    private static Optional<Double> ratio(Optional<Double> dividend, Optional<Double> divisor) {
        return dividend.flatMap(top -> divisor.map(bottom -> top / bottom));
    }
}
