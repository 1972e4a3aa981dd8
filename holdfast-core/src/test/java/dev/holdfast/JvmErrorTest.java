package dev.holdfast;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client works again after its JVM has run out of heap, or a caller out of stack. */
class JvmErrorTest {
    @ParameterizedTest
    @ValueSource(strings = {"heap", "stack"})
    void theClientRecovers(String shortage, @TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        JvmErrorProcess.class.getName(),
                        shortage)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor(90, TimeUnit.SECONDS);
        } finally {
            child.destroyForcibly();
        }

        assertThat(Files.readAllLines(output)).contains("told: DEADLINE_PASSED", "renewed: true");
    }
}
