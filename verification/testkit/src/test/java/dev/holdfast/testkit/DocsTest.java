package dev.holdfast.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The manual's examples compile against the core, and its links lead somewhere. An example that needs another library
 * says so on its fence, as in {@code ```java lettuce}, and is left to that module's tests. So is the Spring page.
 */
class DocsTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern TAG = Pattern.compile("```java +(.*)");
    private static final List<String> LIBRARIES = List.of("jdbc", "lettuce", "micrometer", "spring", "store");
    private static final Path SPRING_PAGE = ROOT.resolve("docs/spring.md");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#:]+)[)#]");

    /** What the examples take for granted. */
    private static final String SURROUNDINGS = """
            import dev.holdfast.*;
            import dev.holdfast.memory.MemoryControl;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;

            class Examples {
                interface Orders { void update(Object order, long token); }
                interface Export {
                    void run();
                    void cancel();
                    int count();
                    CompletionStage<Integer> countAsync();
                    boolean hasNext();
                    void writeNext(long token);
                }
                interface Payments { void charge(String id); }
                interface Sms { void send(String phone); }
                Payments payments;
                Sms sms;
                Holdfast holdfast;
                Orders orders;
                Object order;
                Export export;
            """;

    @Test
    void everyExampleCompiles(@TempDir Path directory) throws IOException {
        StringBuilder source = new StringBuilder(SURROUNDINGS);
        int examples = 0;
        for (Path page : pages()) {
            if (page.equals(SPRING_PAGE)) {
                continue;
            }
            for (String example : matches(EXAMPLE, page)) {
                source.append("void example%d() throws Exception {%n%s}%n".formatted(examples++, example));
            }
        }
        Path file = Files.writeString(directory.resolve("Examples.java"), source + "}");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        null,
                        errors,
                        "-encoding",
                        "UTF-8",
                        "-proc:none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        file.toString());

        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        assertThat(examples).isPositive();
    }

    @Test
    void onlyAKnownLibraryExcusesAnExample() throws IOException {
        for (Path page : pages()) {
            assertThat(matches(TAG, page)).as("tags in %s", page).isSubsetOf(LIBRARIES);
        }
    }

    @Test
    void everyLinkToAFileResolves() throws IOException {
        for (Path page : pages()) {
            assertThat(matches(LINK, page))
                    .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
        }
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(path -> path.toString().endsWith(".md"))
                    .toList();
        }
    }

    private static List<String> matches(Pattern pattern, Path page) throws IOException {
        return pattern.matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
