package dev.holdfast.redis.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds a JDK that has virtual threads. */
public final class ModernJdk {
    private static final String SETTING = "HOLDFAST_MODERN_JDK";
    private static final int OLDEST = 21;
    private static final Pattern VERSION = Pattern.compile("(?m)^JAVA_VERSION=\"(\\d+)");

    private ModernJdk() {}

    /** Returns the running JDK, else the one in the setting, else the newest in the usual folders. */
    public static Path findOrSkip() {
        if (Runtime.version().feature() >= OLDEST) {
            return Path.of(System.getProperty("java.home"));
        }
        String named = System.getenv(SETTING);
        if (named != null && !named.isBlank()) {
            assertThat(version(Path.of(named)))
                    .as("the version of the JDK at %s=%s", SETTING, named)
                    .isGreaterThanOrEqualTo(OLDEST);
            return Path.of(named);
        }
        String home = System.getProperty("user.home");
        return Stream.of(
                        "/usr/lib/jvm",
                        "/opt/java",
                        "/Library/Java/JavaVirtualMachines",
                        home + "/.sdkman/candidates/java",
                        home + "/.jdks")
                .flatMap(folder -> children(Path.of(folder)))
                .flatMap(jdk -> Stream.of(jdk, jdk.resolve("Contents/Home")))
                .filter(jdk -> version(jdk) >= OLDEST)
                .max(Comparator.comparingInt(ModernJdk::version))
                .orElseGet(() -> Assumptions.abort("VIRTUAL THREADS WERE NOT TESTED: no JDK " + OLDEST
                        + " or later was found. Install one, or set " + SETTING + " to its home."));
    }

    private static Stream<Path> children(Path folder) {
        File[] files = folder.toFile().listFiles();
        return files == null ? Stream.empty() : Stream.of(files).map(File::toPath);
    }

    private static int version(Path jdk) {
        try {
            Matcher version = VERSION.matcher(Files.readString(jdk.resolve("release")));
            return version.find() ? Integer.parseInt(version.group(1)) : 0;
        } catch (IOException notAJdk) {
            return 0;
        }
    }
}
