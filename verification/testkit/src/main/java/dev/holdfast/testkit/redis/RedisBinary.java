package dev.holdfast.testkit.redis;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the server's executable, in the same order as {@code scripts/find-redis}. */
final class RedisBinary {
    private static final String SETTING = "HOLDFAST_REDIS_SERVER";

    private RedisBinary() {}

    static Path find() {
        return find(System.getenv(), Path.of("").toAbsolutePath());
    }

    static Path find(Map<String, String> environment, Path workingDirectory) {
        String path = environment.getOrDefault("PATH", "");
        String setting = environment.getOrDefault(SETTING, "");
        if (!setting.isEmpty()) {
            return firstExecutable(
                            setting.contains("/") ? Stream.of(workingDirectory.resolve(setting)) : on(path, setting))
                    .orElseThrow(() -> new IllegalStateException(SETTING + " is '" + setting
                            + "', which is not an executable. Set it to the path of a redis-server or valkey-server,"
                            + " or unset it."));
        }
        return firstExecutable(on(path, "redis-server"))
                .or(() -> firstExecutable(on(path, "valkey-server")))
                .or(() -> firstExecutable(Stream.iterate(workingDirectory, Objects::nonNull, Path::getParent)
                        .map(directory -> directory.resolve(".tools/redis/bin/redis-server"))))
                .orElseThrow(() -> new IllegalStateException("No Redis server found. Run scripts/find-redis once, which"
                        + " puts one into .tools/ (./dev test does so too); or put redis-server or valkey-server on"
                        + " PATH; or set " + SETTING + " to the path of one."));
    }

    private static Stream<Path> on(String path, String program) {
        return Stream.of(path.split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program).toAbsolutePath());
    }

    private static Optional<Path> firstExecutable(Stream<Path> candidates) {
        return candidates
                .filter(Files::isRegularFile)
                .filter(Files::isExecutable)
                .findFirst();
    }
}
