package dev.holdfast.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.RedisServer;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs an application that is a module, with nothing on the class path. */
class ModulePathIT {
    private static final Path SOURCES = Path.of("src/test/resources/application");
    private static final Pattern LIBRARY = Pattern.compile("(holdfast-(core|redis|micrometer)|slf4j-api|jspecify"
            + "|lettuce-core|redis-authx-core|netty-(?!.*epoll)[a-z-]+|reactor-core|reactive-streams"
            + "|micrometer-[a-z]+)-\\d.*\\.jar");

    @Test
    void anApplicationLocksOnRedisAndCannotReachTheInternals(@TempDir Path directory) throws Exception {
        String libraries = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> LIBRARY.matcher(new File(entry).getName()).matches())
                .collect(joining(File.pathSeparator));
        Path classes = directory.resolve("classes");
        Path output = directory.resolve("output");
        Path errors = directory.resolve("errors");
        Jdk.run(
                "javac",
                "--module-path",
                libraries,
                "-d",
                classes,
                SOURCES.resolve("module-info.java"),
                SOURCES.resolve("shop/Main.java"));

        try (RedisServer redis = RedisServer.start()) {
            Process application = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "--module-path",
                            classes + File.pathSeparator + libraries,
                            "--module",
                            "shop/shop.Main",
                            redis.uri())
                    .redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try {
                assertThat(application.waitFor(2, TimeUnit.MINUTES)).isTrue();
            } finally {
                application.destroyForcibly();
            }
            assertThat(application.exitValue()).as(Files.readString(errors)).isZero();
        }

        assertThat(Files.readAllLines(output))
                .containsExactly(
                        "module dev.holdfast",
                        "a rival is refused: true",
                        "holders: 1",
                        "held, by the meter: 1.0",
                        "tokens rise: true",
                        "memory: true",
                        "dev.holdfast.engine.ClientBuilder is hidden",
                        "dev.holdfast.memory.store.MemoryStoreProvider is hidden",
                        "dev.holdfast.redis.store.RedisStoreProvider is hidden");
    }
}
