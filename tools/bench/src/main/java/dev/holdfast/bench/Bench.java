package dev.holdfast.bench;

import dev.holdfast.bench.report.Chart;
import dev.holdfast.bench.report.Report;
import dev.holdfast.bench.result.ResultWriter;
import dev.holdfast.bench.result.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;

/** The entry point. It exits with 1 if a step failed, and with 64 on a bad command line. A missed target is no failure. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) throws InterruptedException {
        try {
            System.exit(run(Options.parse(arguments)) ? 0 : 1);
        } catch (UsageException e) {
            System.err.println("bench: " + e.getMessage());
            System.exit(64);
        } catch (IOException e) {
            System.err.println("bench: " + e);
            System.exit(1);
        }
    }

    private static boolean run(Options options) throws IOException, InterruptedException {
        if (options.help) {
            System.out.print(Options.USAGE);
            return true;
        }
        if (options.report.isPresent()) {
            publish(readSaved(options.report.get()), options.out);
            return true;
        }
        List<Plan.Step> steps = Plan.of(options);
        String now = LocalDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
        Path raw = Files.createDirectories(options.out).resolve("raw-" + now + ".tsv");
        System.err.println("Saving to " + raw + ". If the run is interrupted, --report makes tables of that file.");
        boolean sound;
        try (Runner runner = new Runner(options, steps, new ResultWriter(raw))) {
            sound = runner.run();
        }
        publish(Results.read(raw), options.out);
        return sound;
    }

    private static Results readSaved(Path raw) {
        try {
            return Results.read(raw);
        } catch (IOException | IllegalArgumentException e) {
            throw new UsageException("cannot read results from " + raw + ": " + e);
        }
    }

    private static void publish(Results results, Path out) throws IOException {
        Report report = new Report(results);
        System.out.println("\n" + report.toText());

        Path tables = Files.createDirectories(out).resolve("results.md");
        Files.writeString(tables, report.toMarkdown());
        Path picture = out.resolve("chart.svg");
        Optional<String> chart = Chart.of(results);
        if (chart.isPresent()) {
            Files.writeString(picture, chart.get());
        } else {
            // An earlier run's would pass for this one's.
            Files.deleteIfExists(picture);
        }
        System.err.println("\nWrote " + tables + (chart.isPresent() ? " and " + picture : ""));
    }
}
