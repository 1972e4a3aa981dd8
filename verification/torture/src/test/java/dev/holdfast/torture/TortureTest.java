package dev.holdfast.torture;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.holdfast.torture.history.History;
import dev.holdfast.torture.history.HistoryReader;
import dev.holdfast.torture.history.Hold;
import dev.holdfast.torture.history.TargetLock;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Short runs of the command itself. A run that fails keeps its folder. */
class TortureTest {
    private final StringWriter output = new StringWriter();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    @ParameterizedTest
    @CsvSource({"standalone, 0, handoff=direct&release=background", "cluster, 1, handoff=claimed"})
    @Timeout(400)
    void aShortRunBreaksNoPromise(String store, String replicas, String parameters) throws IOException {
        int status = torture(
                "--store", store, "--replicas", replicas, "--parameters", parameters, "--seconds", "20", "--seed", "1");

        assertThat(status).as(output.toString()).isZero();
        History history = HistoryReader.read(directory);
        assertThat(history.holds().stream().map(Hold::target).distinct())
                .containsExactlyInAnyOrder(TargetLock.values());
        assertThat(history.faults()).isNotEmpty();
        assertThat(history.writes()).anyMatch(write -> write.target() == TargetLock.FENCE);
        assertThat(Files.readString(directory.resolve("timeline.html")))
                .contains("\"holds\":[[", "function drawDetail")
                .doesNotContain("src=", "href=");
    }

    @ParameterizedTest
    @CsvSource({
        "--store, etcd, --store",
        "--seconds, 0, at least 1",
        "--seed, x, --seed",
        "--replicas, 1, needs --store sentinel or cluster"
    })
    void namesABadOption(String option, String value, String complaint) {
        assertThat(torture(option, value)).isEqualTo(64);
        assertThat(output.toString().lines().findFirst().orElseThrow()).contains(complaint);
    }

    @Test
    void refusesAFolderThatIsInUse() throws IOException {
        Files.writeString(directory.resolve("notes.txt"), "mine");
        assertThat(torture()).isEqualTo(64);
        assertThat(output.toString()).contains("new or empty");
    }

    private int torture(String... options) {
        PrintWriter writer = new PrintWriter(output, true);
        return new Torture()
                .commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(ObjectArrays.concat(options, "--out=" + directory));
    }
}
