package dev.holdfast.bench.result;

import dev.holdfast.bench.subject.Subject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Appends each result to a file as it comes, so that an interrupted run loses nothing. {@link Results} reads it. */
public final class ResultWriter {
    private final Path file;

    public ResultWriter(Path file) {
        this.file = file;
    }

    /** Saves a fact about the machine or the method. A later one of the same name replaces it. */
    public void fact(String name, String value) {
        append(new KeyValueLine("fact").with("name", name).with("value", value));
    }

    /** Saves something that a reader must know before trusting the figures. */
    public void warning(String text) {
        append(new KeyValueLine("warning").with("text", text));
    }

    public void warmUp(BenchmarkCase which, CycleResult sample) {
        append(which.toLine("warm-up").withAll(sample.toLine()));
    }

    public void sample(BenchmarkCase which, CycleResult sample) {
        append(which.toLine("sample").withAll(sample.toLine()));
    }

    public void holding(Subject subject, HoldResult holding) {
        append(new KeyValueLine("holding").with("subject", subject.name()).withAll(holding.toLine()));
    }

    public void queue(QueueResult queue) {
        append(queue.toLine());
    }

    private void append(KeyValueLine line) {
        try {
            Files.writeString(file, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
