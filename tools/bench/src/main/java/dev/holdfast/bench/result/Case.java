package dev.holdfast.bench.result;

import dev.holdfast.bench.load.Workload;
import dev.holdfast.bench.subject.Subject;

/** One subject on one workload, with or without the added round trip. */
public record Case(Subject subject, Workload workload, boolean delayed) {
    /** Returns the workload and the delay, such as {@code relay +1 ms}. */
    public String setting() {
        return workload.id() + (delayed ? " +1 ms" : "");
    }

    public Case of(Subject other) {
        return new Case(other, workload, delayed);
    }

    static Case from(Line line) {
        return new Case(
                Subject.valueOf(line.text("subject")),
                Workload.valueOf(line.text("workload")),
                Boolean.parseBoolean(line.text("delayed")));
    }

    Line toLine(String kind) {
        return new Line(kind)
                .with("subject", subject.name())
                .with("workload", workload.name())
                .with("delayed", delayed);
    }
}
