package dev.holdfast.bench.result;

import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;

/** One subject on one workload, with or without the added round trip. */
public record BenchmarkCase(Subject subject, Workload workload, boolean delayed) {
    /** Returns the workload and the delay, such as {@code relay +1 ms}. */
    public String setting() {
        return workload.id() + (delayed ? " +1 ms" : "");
    }

    public BenchmarkCase of(Subject other) {
        return new BenchmarkCase(other, workload, delayed);
    }

    static BenchmarkCase from(KeyValueLine line) {
        return new BenchmarkCase(
                Subject.valueOf(line.text("subject")),
                Workload.valueOf(line.text("workload")),
                Boolean.parseBoolean(line.text("delayed")));
    }

    KeyValueLine toLine(String kind) {
        return new KeyValueLine(kind)
                .with("subject", subject.name())
                .with("workload", workload.name())
                .with("delayed", delayed);
    }
}
