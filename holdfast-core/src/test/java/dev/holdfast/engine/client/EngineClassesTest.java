package dev.holdfast.engine.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EngineClassesTest {
    @Test
    void everyClassWithAnInitialiserIsOnTheList() throws IOException {
        Path root = Path.of("target/classes/dev/holdfast");
        List<String> found = new ArrayList<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, ISO_8859_1).contains("<clinit>")) {
                    found.add(root.relativize(file)
                            .toString()
                            .replace(".class", "")
                            .replaceAll("[/\\\\]", "."));
                }
            }
        }

        assertThat(found.remove("engine.client.EngineClasses")).isTrue();
        assertThat(EngineClasses.NAMES).containsAll(found);
    }
}
