package dev.holdfast.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.redis.RedisServer;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs an application that is a module. */
class ModulePathIT {
    private static final Path SOURCES = Path.of("src/test/resources/application");
    private static final Pattern LIBRARY = Pattern.compile("(holdfast-(core|redis|micrometer)|slf4j-api|jspecify"
            + "|lettuce-core|redis-authx-core|netty-(?!.*epoll)[a-z-]+|reactor-core|reactive-streams"
            + "|micrometer-[a-z]+)-\\d.*\\.jar");

    @TempDir
    private Path directory;

    @Test
    void anApplicationLocksOnRedisAndCannotReachTheInternals() throws Exception {
        String libraries = libraries(jar -> true);
        Path classes = directory.resolve("classes");
        Jdk.run(
                "javac",
                "--module-path",
                libraries,
                "-d",
                classes,
                SOURCES.resolve("module-info.java"),
                SOURCES.resolve("shop/Main.java"));

        try (RedisServer redis = RedisServer.start()) {
            int status = java(
                    "--module-path",
                    classes + File.pathSeparator + libraries,
                    "--module",
                    "shop/shop.Main",
                    redis.uri());
            assertThat(status).as(Files.readString(directory.resolve("errors"))).isZero();
        }

        assertThat(Files.readAllLines(directory.resolve("output")))
                .containsExactly(
                        "module dev.holdfast",
                        "a rival is refused: true",
                        "holders: 1",
                        "held, by the meter: 1.0",
                        "tokens rise: true",
                        "memory: true",
                        "dev.holdfast.engine.client.ClientBuilder is hidden",
                        "dev.holdfast.memory.store.MemoryStoreProvider is hidden",
                        "dev.holdfast.redis.store.RedisStoreProvider is hidden");
    }

    @Test
    void aStoreOnTheClassPathBesideTheCoreModuleIsAClearError() throws Exception {
        Path source = Files.writeString(
                directory.resolve("Mixed.java"),
                "class Mixed { public static void main(String[] a) { dev.holdfast.Holdfast.connect(a[0]); } }");
        Predicate<String> ofCore = jar -> jar.matches("(holdfast-core|slf4j-api|jspecify)-.*");

        try (RedisServer redis = RedisServer.start()) {
            int status = java(
                    "--module-path",
                    libraries(ofCore),
                    "--add-modules",
                    "dev.holdfast",
                    "--class-path",
                    libraries(ofCore.negate()),
                    source.toString(),
                    redis.uri());

            assertThat(status).isOne();
        }
        assertThat(directory.resolve("errors"))
                .content()
                .contains("ConfigurationException: A store is on the class path");
    }

    private static String libraries(Predicate<String> wanted) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> LIBRARY.asMatchPredicate().and(wanted).test(new File(entry).getName()))
                .collect(joining(File.pathSeparator));
    }

    /** Returns the exit status, and leaves the files "output" and "errors". */
    private int java(String... arguments) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process application = new ProcessBuilder(
                        Stream.concat(Stream.of(java, "-XX:TieredStopAtLevel=1"), Stream.of(arguments))
                                .toList())
                .redirectOutput(directory.resolve("output").toFile())
                .redirectError(directory.resolve("errors").toFile())
                .start();
        try {
            assertThat(application.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            application.destroyForcibly();
        }
        return application.exitValue();
    }
}
