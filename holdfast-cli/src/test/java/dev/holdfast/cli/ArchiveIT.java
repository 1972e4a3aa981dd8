package dev.holdfast.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.redis.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked as on a server. */
class ArchiveIT {
    private static final String VERSION = System.getProperty("holdfast.version");
    private static final Pattern LIBRARY = Pattern.compile("[\\w.]+:([\\w-]+):jar:");
    private static final Pattern ROW = Pattern.compile("(?m)^([a-z]\\S+) {2,}(\\S+) {2,}(\\S+)$");

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    private final Shell shell;

    private final Path home;

    ArchiveIT(@TempDir Path directory) throws Exception {
        shell = new Shell(directory, REDIS.uri());
        Files.copy(Path.of("target/holdfast-" + VERSION + "-bin.tar.gz"), directory.resolve("archive.tar.gz"));
        shell.run("mkdir 'my opt' && tar -xpzf archive.tar.gz -C 'my opt'").quiet(0);
        home = directory.resolve("my opt/holdfast-" + VERSION);
    }

    @Test
    void itRunsAJobThroughALinkForAnyUser() throws Exception {
        Result result = shell.run("""
                set -e
                ln -sf "$PWD"/my\\ opt/holdfast-*/holdfast holdfast
                find 'my opt'/* ! -perm -004 -o -perm -002 -o -name holdfast ! -perm -001
                holdfast --version
                holdfast run x -- sh -c 'holdfast list --json | grep -c "$HOLDFAST_TOKEN"'
                """);

        assertThat(result.quiet(0).out()).isEqualTo("holdfast " + VERSION + "\n1\n");
        assertThat(home.toFile().list()).containsOnly("holdfast", "holdfast.jar", "LICENSE", "licenses");
    }

    @Test
    void everyLibraryInTheJarIsListedWithItsLicence() throws Exception {
        List<String> libraries = LIBRARY.matcher(Files.readString(Path.of("target/libraries.txt")))
                .results()
                .map(found -> found.group(1))
                .toList();
        String list = Files.readString(home.resolve("licenses/README.txt"));
        Map<String, String> texts =
                ROW.matcher(list).results().collect(toMap(row -> row.group(1), row -> row.group(3)));

        assertThat(libraries).contains("lettuce-core");
        assertThat(texts.keySet()).as("src/archive/licenses/README.txt").hasSameElementsAs(libraries);
        assertThat(list).doesNotContain("${");
        texts.values().removeIf("none"::equals);
        for (String place : texts.values()) {
            try (Stream<Path> files = Files.walk(home.resolve("licenses").resolve(place))) {
                assertThat(files)
                        .as(place)
                        .anyMatch(file ->
                                Files.isRegularFile(file) && file.toFile().length() > 0);
            }
        }
    }
}
