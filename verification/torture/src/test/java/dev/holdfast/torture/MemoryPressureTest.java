package dev.holdfast.torture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.client.MemoryPressure;
import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.deployment.Deployment;
import dev.holdfast.torture.deployment.StandaloneDeployment;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.Journal;
import dev.holdfast.torture.history.LineWriter;
import dev.holdfast.torture.report.Summary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The fault that fills a client's heap. A test that fails keeps its folder. */
class MemoryPressureTest {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @Test
    void theJournalLosesAndGarblesNothing() throws Exception {
        try (ChildJvm jvm = ChildJvm.of(Writer.class).jvmOptions("-Xmx16m").start(directory.toString())) {
            assertThat(jvm.awaitExit(Duration.ofMinutes(1)))
                    .as(jvm.transcript())
                    .isZero();
            int lines = Integer.parseInt(jvm.lines().get(0));

            assertThat(Integer.parseInt(jvm.lines().get(1)))
                    .as("failed allocations")
                    .isPositive();
            assertThat(jvm.errorLines()).as("threads that died").isEmpty();
            assertThat(Files.readAllLines(directory.resolve("0_0.journal")))
                    .filteredOn(line -> !line.matches("\\d+\tSTALLED\t\\d+"))
                    .isEqualTo(IntStream.range(0, lines)
                            .mapToObj(i -> i + "\tREFUSED\t" + -i + "\t订 单")
                            .toList());
        }
    }

    @Test
    @Timeout(400)
    void aClientBreaksNoPromiseAndWorksAgain() throws Exception {
        try (Deployment deployment = new StandaloneDeployment();
                Conductor conductor =
                        new Conductor(deployment, new RunPlan(directory, 1, 2, List.of(Workload.values()), ""))) {
            conductor.start();
            for (int seed = 0; seed < 2; seed++) {
                conductor.play(List.of(conductor.entry("fill heap", 0, seed)));
            }
            conductor.finish();

            Verdict verdict = conductor.verdict();
            assertThat(verdict.broken())
                    .as("%s%n%s", directory, Summary.of("fill heap", verdict))
                    .isEmpty();
        }
    }

    /** Writes numbered lines while its heap is full, and prints how many, and how often it saw the heap full. */
    static final class Writer {
        static volatile byte[] probe;

        public static void main(String[] arguments) throws Exception {
            LineWriter journal = new Journal(Path.of(arguments[0]), 0, 0).newWriter();
            AtomicBoolean over = new AtomicBoolean();
            int[] counts = new int[2];
            String text = "订\t单";
            Runnable writeOne = () -> {
                journal.start(counts[0], Event.REFUSED)
                        .number(-counts[0])
                        .text(text)
                        .write();
                counts[0]++;
                try {
                    probe = new byte[1 << 20];
                    probe = null;
                } catch (OutOfMemoryError e) {
                    counts[1]++;
                }
            };
            writeOne.run();
            Thread writer = new Thread(() -> {
                while (!over.get()) {
                    writeOne.run();
                }
            });
            writer.start();
            MemoryPressure.apply(1500, 1);
            over.set(true);
            writer.join();
            System.out.println(counts[0]);
            System.out.println(counts[1]);
        }
    }
}
