package dev.holdfast.testkit.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The manual's examples compile against the core, and its links lead somewhere. An example that needs another library
 * says so on its fence, as in {@code ```java lettuce}, and is left to that module's tests. So is the Spring page.
 */
class DocsTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern TAG = Pattern.compile("```java +(.*)");
    private static final List<String> LIBRARIES = List.of("jdbc", "lettuce", "micrometer", "spring", "store");
    private static final Pattern LINK = Pattern.compile("]\\(([^):]+)\\)");
    private static final Pattern HEADING = Pattern.compile("^#{1,6} +(.*)", Pattern.MULTILINE);
    private static final Pattern CODE = Pattern.compile("```.*?```", Pattern.DOTALL);
    private static final Pattern COMMENT = Pattern.compile("(^| +)(//|#) .*", Pattern.MULTILINE);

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

    /** An example that starts with an import is a whole file, and any other is statements. */
    @Test
    void everyExampleCompiles(@TempDir Path directory) throws IOException {
        StringBuilder source = new StringBuilder(SURROUNDINGS);
        int examples = 0;
        for (Path page : pages()) {
            if (page.endsWith("spring.md")) {
                continue;
            }
            List<String> files = new ArrayList<>();
            for (String example : PageExamples.blocks(page, "java")) {
                if (example.startsWith("import ")) {
                    files.add(example);
                } else {
                    source.append("void example%d() throws Exception {%n%s}%n".formatted(examples++, example));
                }
            }
            if (!files.isEmpty()) {
                PageExamples.compileFiles(files, directory).close();
            }
        }

        PageExamples.compileFiles(List.of(source + "}"), directory).close();
        assertThat(examples).isPositive();
    }

    @Test
    void theFirstLockOfTheReadmeRuns(@TempDir Path directory) throws Exception {
        String uri = "memory:" + UUID.randomUUID();
        String example = PageExamples.blocks(ROOT.resolve("README.md"), "java").get(0);
        assertThat(example).contains("redis://localhost:6379");

        try (Holdfast other = Holdfast.connect(uri);
                URLClassLoader loader =
                        PageExamples.compileFiles(List.of(example.replace("redis://localhost:6379", uri)), directory)) {
            Lease held = other.getMutex("order:42").acquire();
            Method main = loader.loadClass("FirstLock").getMethod("main", String[].class);
            FutureTask<Boolean> run = new FutureTask<>(() -> main.invoke(null, (Object) new String[0]) == null);
            new Thread(run).start();

            await().until(() -> !other.admin().inspect("order:42").waiters().isEmpty());
            held.close();

            assertThat(run).succeedsWithin(Duration.ofSeconds(30));
            assertThat(other.getMutex("order:42").holder()).isEmpty();
        }
    }

    @Test
    void onlyAKnownLibraryExcusesAnExample() throws IOException {
        for (Path page : pages()) {
            assertThat(matches(TAG, page)).as("tags in %s", page).isSubsetOf(LIBRARIES);
        }
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (String link : matches(LINK, page)) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
                    broken.add(ROOT.relativize(page) + " links to " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    /** Other modules' tests run only the English examples, so the Chinese ones must be the same code. */
    @Test
    void everyChinesePageHasTheCodeOfItsEnglishPage() throws IOException {
        List<Path> translations = pages().stream()
                .filter(page -> page.toString().contains("zh-CN"))
                .toList();
        assertThat(translations).isNotEmpty();

        for (Path chinese : translations) {
            Path english = Path.of(chinese.toString().replaceFirst("[./\\\\]zh-CN", ""));
            assertThat(codeWithoutComments(chinese))
                    .as("code blocks in %s", ROOT.relativize(chinese))
                    .containsExactlyElementsOf(codeWithoutComments(english));
        }
    }

    /** Each block keeps its fence, so that the tags are compared too. */
    private static List<String> codeWithoutComments(Path page) throws IOException {
        return CODE.matcher(Files.readString(page))
                .results()
                .map(MatchResult::group)
                .map(block -> COMMENT.matcher(block).replaceAll(""))
                .toList();
    }

    /** As GitHub makes them: lower case, no punctuation, a hyphen for each space, and a number on a repeat. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        Matcher heading = HEADING.matcher(CODE.matcher(Files.readString(page)).replaceAll(""));
        while (heading.find()) {
            String anchor = heading.group(1)
                    .strip()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("]\\([^)]*\\)|[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String unique = anchor;
            for (int repeat = 1; !anchors.add(unique); repeat++) {
                unique = anchor + "-" + repeat;
            }
        }
        return anchors;
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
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
