package dev.holdfast.bench.report;

import java.util.Optional;
import java.util.function.DoubleFunction;

/** One target, and the figure of this run that meets or misses it. */
record TargetResult(String workload, String target, Bound bound, double limit, Unit unit, Optional<Double> figure) {
    enum Bound {
        AT_LEAST("at least"),
        OVER("over"),
        AT_MOST("at most"),
        UNDER("under");

        private final String words;

        Bound(String words) {
            this.words = words;
        }
    }

    enum Unit {
        RATIO,
        FRACTION,
        COUNT,
        BYTES
    }

    String outcome() {
        return figure.map(value -> isMetBy(value) ? "met" : "MISSED").orElse("not measured");
    }

    String wanted() {
        return bound.words + " " + format().apply(limit);
    }

    String measured() {
        return figure.map(format()::apply).orElse("-");
    }

    private boolean isMetBy(double value) {
        // A ratio to a peer that did nothing proves nothing.
        return Double.isFinite(value)
                && switch (bound) {
                    case AT_LEAST -> value >= limit;
                    case OVER -> value > limit;
                    case AT_MOST -> value <= limit;
                    case UNDER -> value < limit;
                };
    }

    private DoubleFunction<String> format() {
        return switch (unit) {
            case RATIO -> value -> Units.number(value) + "x";
            case FRACTION -> Units::number;
            case COUNT -> value -> Units.count((long) value);
            case BYTES -> Units::bytes;
        };
    }
}
