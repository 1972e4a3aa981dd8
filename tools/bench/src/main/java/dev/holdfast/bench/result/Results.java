package dev.holdfast.bench.result;

import dev.holdfast.bench.subject.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Everything that a {@link ResultWriter} saved, whether or not its run came to an end. */
public final class Results {
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final Map<BenchmarkCase, List<CycleResult>> samples =
            new TreeMap<>(Comparator.comparing(BenchmarkCase::delayed)
                    .thenComparing(BenchmarkCase::workload)
                    .thenComparing(BenchmarkCase::subject));
    private final List<Held> holdings = new ArrayList<>();

    private final List<QueueResult> queues = new ArrayList<>();

    /** Whose a holding is. */
    public record Held(Subject subject, HoldResult holding) {}

    private Results() {}

    /**
     * Reads a file of results.
     *
     * @throws IllegalArgumentException if the file is something else
     */
    public static Results read(Path file) throws IOException {
        Results results = new Results();
        Files.readAllLines(file).forEach(text -> results.add(KeyValueLine.parse(text)));
        return results;
    }

    private void add(KeyValueLine line) {
        switch (line.kind()) {
            case "fact" -> facts.put(line.text("name"), line.text("value"));
            case "warning" -> warnings.add(line.text("text"));
            case "sample" ->
                samples.computeIfAbsent(BenchmarkCase.from(line), which -> new ArrayList<>())
                        .add(CycleResult.from(line));
            case "holding" -> holdings.add(new Held(Subject.valueOf(line.text("subject")), HoldResult.from(line)));
            case "queue" -> queues.add(QueueResult.from(line));
            case "warm-up" -> {}
            default -> throw new IllegalArgumentException("a line starts with '" + line.kind() + "'");
        }
    }

    public Map<String, String> facts() {
        return facts;
    }

    public List<String> warnings() {
        return warnings;
    }

    /** Returns the cases that have a sample, in the order of the tables. */
    public List<BenchmarkCase> cases() {
        return List.copyOf(samples.keySet());
    }

    public Optional<RepeatedResults> series(BenchmarkCase which) {
        return Optional.ofNullable(samples.get(which)).map(RepeatedResults::new);
    }

    public List<QueueResult> queues() {
        return queues;
    }

    public List<Held> holdings() {
        return holdings;
    }

    public Optional<HoldResult> holding(Subject subject, int locks, Duration lease) {
        return holdings.stream()
                .filter(held -> held.subject() == subject)
                .map(Held::holding)
                .filter(holding -> holding.locks() == locks && holding.lease().equals(lease))
                .findFirst();
    }
}
