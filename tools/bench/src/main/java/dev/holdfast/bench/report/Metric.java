package dev.holdfast.bench.report;

import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.RepeatedResults;
import dev.holdfast.bench.workload.LockPattern;
import dev.holdfast.bench.workload.Workload;

/** How the repeats of a case become one figure. Tables, verdicts and the chart all go by this. */
enum Metric {
    RATE("cycles/s"),
    BUSY("busy"),
    P50("p50 wait"),
    P99("p99 wait"),
    MAX("max wait"),
    REDIS_CPU("server CPU/cycle"),
    SHARE("least share");

    final String label;

    Metric(String label) {
        this.label = label;
    }

    /** The two measures of the worst case take the worst repeat, and the others the median. */
    double of(RepeatedResults series) {
        return switch (this) {
            case RATE -> series.median(CycleResult::rate);
            case BUSY -> series.median(CycleResult::busy);
            case P50 -> series.median(CycleResult::p50Micros);
            case P99 -> series.median(CycleResult::p99Micros);
            case MAX -> series.max(CycleResult::maxMicros);
            case REDIS_CPU -> series.median(CycleResult::redisMicros);
            case SHARE -> series.min(CycleResult::share);
        };
    }

    String format(RepeatedResults series) {
        return switch (this) {
            case RATE -> Units.number(of(series));
            case BUSY, SHARE -> Units.fraction(of(series));
            default -> Units.micros(of(series));
        };
    }

    boolean appliesTo(Workload workload) {
        return switch (this) {
            case BUSY -> workload.pattern() == LockPattern.ONE_NAME_SLEEPING;
            case SHARE -> workload.clients() > 1;
            default -> true;
        };
    }

    boolean isBetter(RepeatedResults one, RepeatedResults other) {
        return (this == RATE || this == BUSY || this == SHARE) ? of(one) > of(other) : of(one) < of(other);
    }
}
