package dev.holdfast.bench.result;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The repeats of one case: at least one. */
public record RepeatedResults(List<CycleResult> samples) {
    public double median(ToDoubleFunction<CycleResult> figure) {
        double[] sorted = sorted(figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double min(ToDoubleFunction<CycleResult> figure) {
        return sorted(figure)[0];
    }

    public double max(ToDoubleFunction<CycleResult> figure) {
        return sorted(figure)[samples.size() - 1];
    }

    private double[] sorted(ToDoubleFunction<CycleResult> figure) {
        return samples.stream().mapToDouble(figure).sorted().toArray();
    }
}
