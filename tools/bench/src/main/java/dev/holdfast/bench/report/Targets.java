package dev.holdfast.bench.report;

import static dev.holdfast.bench.load.Workload.FEW_CLIENTS;
import static dev.holdfast.bench.load.Workload.FEW_WAITERS;
import static dev.holdfast.bench.load.Workload.HOT;
import static dev.holdfast.bench.load.Workload.MANY_CLIENTS;
import static dev.holdfast.bench.load.Workload.MANY_WAITERS;
import static dev.holdfast.bench.load.Workload.READ_WRITE;
import static dev.holdfast.bench.load.Workload.RELAY;
import static dev.holdfast.bench.load.Workload.SEMAPHORE;
import static dev.holdfast.bench.load.Workload.SOLO;
import static dev.holdfast.bench.load.Workload.SPREAD;
import static dev.holdfast.bench.report.Verdict.Bound.AT_LEAST;
import static dev.holdfast.bench.report.Verdict.Bound.AT_MOST;
import static dev.holdfast.bench.report.Verdict.Bound.OVER;
import static dev.holdfast.bench.report.Verdict.Bound.UNDER;
import static dev.holdfast.bench.subject.Subject.CURATOR;
import static dev.holdfast.bench.subject.Subject.FLOOR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST;
import static dev.holdfast.bench.subject.Subject.HOLDFAST_FAIR;
import static dev.holdfast.bench.subject.Subject.REDISSON;
import static dev.holdfast.bench.subject.Subject.REDISSON_FAIR;
import static dev.holdfast.bench.subject.Subject.REDISSON_SHARED;
import static dev.holdfast.bench.subject.Subject.SPRING_SPIN;

import dev.holdfast.bench.load.Workload;
import dev.holdfast.bench.report.Verdict.Bound;
import dev.holdfast.bench.report.Verdict.Unit;
import dev.holdfast.bench.result.Case;
import dev.holdfast.bench.result.Holding;
import dev.holdfast.bench.result.Results;
import dev.holdfast.bench.subject.Subject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What Holdfast sets out to reach, with no added round trip. Speeds are ratios, because machines differ. */
final class Targets {
    /** How much a cost may rise and still count as flat: repeats of one case differ by nearly this. */
    private static final double FLAT = 1.25;

    private final Results results;
    private final Optional<Holding> held;
    private final Optional<Holding> small;
    private final Optional<Holding> large;

    Targets(Results results) {
        this.results = results;
        held = results.holding(HOLDFAST, Holding.LOCKS, Holding.SHORT_LEASE);
        small = results.holding(HOLDFAST, Holding.LOCKS, Holding.DEFAULT_LEASE);
        large = results.holding(HOLDFAST, Holding.LOCKS * Holding.SCALE_FACTOR, Holding.DEFAULT_LEASE);
    }

    List<Verdict> verdicts() {
        Optional<Double> share = figure(Measure.SHARE, HOLDFAST, HOT);
        return List.of(
                against(SOLO, Measure.RATE, REDISSON, AT_LEAST, 1.6),
                against(SOLO, Measure.RATE, FLOOR, AT_LEAST, 0.75),
                against(SPREAD, Measure.RATE, REDISSON, AT_LEAST, 4),
                against(SPREAD, Measure.RATE, FLOOR, AT_LEAST, 1),
                against(HOT, Measure.RATE, REDISSON, AT_LEAST, 25),
                against(HOT, Measure.P99, REDISSON, UNDER, 1.0 / 20),
                new Verdict("hot", "least-served client's share", AT_LEAST, 0.8, Unit.FRACTION, share),
                against(RELAY, Measure.RATE, REDISSON, AT_LEAST, 8),
                against(RELAY, Measure.RATE, SPRING_SPIN, OVER, 1),
                against(RELAY, Measure.P99, REDISSON, UNDER, 1.0 / 10),
                against(RELAY, Measure.RATE, HOLDFAST_FAIR, REDISSON_FAIR, AT_LEAST, 4),
                against(READ_WRITE, Measure.RATE, REDISSON_SHARED, OVER, 1),
                against(SEMAPHORE, Measure.RATE, REDISSON_SHARED, OVER, 1),
                against(SOLO, Measure.RATE, CURATOR, AT_LEAST, 0.9),
                against(HOT, Measure.RATE, CURATOR, AT_LEAST, 5),
                noneLost("held", "lost of 100,000", held),
                new Verdict("held", "heap per lock", UNDER, 600, Unit.BYTES, held.map(Holding::bytesPerLock)),
                noneLost("scale", "lost of 100,000", small),
                noneLost("scale", "lost of 1,000,000", large),
                linear("time per lock", Holding::microsPerLock),
                linear("heap per lock", Holding::bytesPerLock),
                flatCpu(MANY_CLIENTS, FEW_CLIENTS),
                flatCpu(MANY_WAITERS, FEW_WAITERS));
    }

    private Verdict against(Workload workload, Measure measure, Subject peer, Bound bound, double limit) {
        return against(workload, measure, peer.counterpart(), peer, bound, limit);
    }

    private Verdict against(Workload workload, Measure measure, Subject ours, Subject peer, Bound bound, double limit) {
        Optional<Double> ratio = ratio(figure(measure, ours, workload), figure(measure, peer, workload));
        String target = (ours == HOLDFAST_FAIR ? "fair " : "") + measure.label + " against " + peer.label();
        String setting = workload.id() + (peer.usesZooKeeper() ? " on ZooKeeper" : "");
        return new Verdict(setting, target, bound, limit, Unit.RATIO, ratio);
    }

    private static Verdict noneLost(String workload, String target, Optional<Holding> holding) {
        return new Verdict(workload, target, AT_MOST, 0, Unit.COUNT, holding.map(one -> (double) one.lost()));
    }

    private Verdict linear(String what, Function<Holding, Double> perLock) {
        Optional<Double> ratio = ratio(large.map(perLock), small.map(perLock));
        return new Verdict("scale", what + ", 1,000,000 against 100,000", AT_MOST, FLAT, Unit.RATIO, ratio);
    }

    private Verdict flatCpu(Workload many, Workload few) {
        Optional<Double> ratio =
                ratio(figure(Measure.REDIS_CPU, HOLDFAST, many), figure(Measure.REDIS_CPU, HOLDFAST, few));
        String target = "Redis CPU per hand-off, " + many.id() + " against " + few.id();
        return new Verdict("scale", target, AT_MOST, FLAT, Unit.RATIO, ratio);
    }

    private Optional<Double> figure(Measure measure, Subject subject, Workload workload) {
        return results.series(new Case(subject, workload, false)).map(measure::of);
    }

    private static Optional<Double> ratio(Optional<Double> dividend, Optional<Double> divisor) {
        return dividend.flatMap(top -> divisor.map(bottom -> top / bottom));
    }
}
