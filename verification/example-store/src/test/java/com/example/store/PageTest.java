package com.example.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The code in "Writing a store" is the code that this module tests. */
class PageTest {
    private static final Path PAGE = Path.of("../../docs/writing-a-store.md");
    private static final Pattern EXAMPLE = Pattern.compile("```java store\n(.*?)```", Pattern.DOTALL);
    private static final Pattern PREAMBLE = Pattern.compile("\\A(?:(?:package|import) .*\n|\n)*");

    @Test
    void everyExampleIsAWholeClassOfThisModule() throws IOException {
        List<String> classes = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                classes.add(PREAMBLE.matcher(Files.readString(file)).replaceFirst(""));
            }
        }

        assertThat(EXAMPLE.matcher(Files.readString(PAGE)).results().map(match -> match.group(1)))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(classes.contains(example))
                        .as("a source file has this after its imports:%n%s", example)
                        .isTrue());
    }
}
