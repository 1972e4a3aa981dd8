package dev.holdfast.torture.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryReaderTest {

    @Test
    void whatHappensWhileTheJournalsAreReadIsLeftOut(@TempDir Path directory) throws IOException {
        long before = System.nanoTime();
        long after = before + 3600 * TimeSpan.SECOND;
        Files.writeString(
                directory.resolve("0_0" + Journal.SUFFIX),
                before + "\tASKED\t1\tearly\t-1\tLOCK\n" + after + "\tASKED\t2\tlate\t-1\tLOCK\n");

        assertThat(HistoryReader.read(directory).calls())
                .extracting(Call::asked)
                .containsExactly(before);
    }
}
