package dev.holdfast.bench.result;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The repeats of one case: at least one. */
public record Series(List<Sample> samples) {
    public double median(ToDoubleFunction<Sample> figure) {
        double[] sorted = sorted(figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double min(ToDoubleFunction<Sample> figure) {
        return sorted(figure)[0];
    }

    public double max(ToDoubleFunction<Sample> figure) {
        return sorted(figure)[samples.size() - 1];
    }

    private double[] sorted(ToDoubleFunction<Sample> figure) {
        return samples.stream().mapToDouble(figure).sorted().toArray();
    }
}
