package dev.holdfast.bench.report;

import dev.holdfast.bench.load.Workload;
import dev.holdfast.bench.result.Sample;
import dev.holdfast.bench.result.Series;

/** How the repeats of a case become one figure. Tables, verdicts and the chart all go by this. */
enum Measure {
    RATE("cycles/s"),
    P50("p50 wait"),
    P99("p99 wait"),
    MAX("max wait"),
    REDIS_CPU("server CPU/cycle"),
    SHARE("least share");

    final String label;

    Measure(String label) {
        this.label = label;
    }

    /** The two measures of the worst case take the worst repeat, and the others the median. */
    double of(Series series) {
        return switch (this) {
            case RATE -> series.median(Sample::rate);
            case P50 -> series.median(Sample::p50Micros);
            case P99 -> series.median(Sample::p99Micros);
            case MAX -> series.max(Sample::maxMicros);
            case REDIS_CPU -> series.median(Sample::redisMicros);
            case SHARE -> series.min(Sample::share);
        };
    }

    String format(Series series) {
        return switch (this) {
            case RATE -> Units.number(of(series));
            case SHARE -> Units.fraction(of(series));
            default -> Units.micros(of(series));
        };
    }

    boolean appliesTo(Workload workload) {
        return this != SHARE || workload.clients() > 1;
    }

    boolean isBetter(Series one, Series other) {
        return (this == RATE || this == SHARE) ? of(one) > of(other) : of(one) < of(other);
    }
}
