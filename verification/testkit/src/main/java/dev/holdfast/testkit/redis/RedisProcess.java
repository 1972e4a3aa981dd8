package dev.holdfast.testkit.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.testkit.process.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Launches one run of a server. */
final class RedisProcess {
    private static final Duration START_LIMIT = Duration.ofSeconds(30);

    private RedisProcess() {}

    /**
     * Returns the process once it listens, or empty if its port is taken. It goes by the log, because whatever answers
     * on the port might be someone else's server.
     */
    static Optional<Process> launch(Path binary, Path config, boolean sentinel) {
        Path log = config.resolveSibling("redis.log");
        List<String> command = sentinel
                ? List.of(binary.toString(), config.toString(), "--sentinel")
                : List.of(binary.toString(), config.toString());
        Process process = Processes.startTethered(new ProcessBuilder(command)
                .directory(config.resolveSibling("").toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile()));
        long start = System.nanoTime();
        while (process.isAlive() && System.nanoTime() - start < START_LIMIT.toNanos()) {
            if (read(log).contains(sentinel ? "Sentinel ID is" : "Ready to accept connections")) {
                return Optional.of(process);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
        Processes.kill(process);
        String output = read(log);
        if (output.contains("Address already in use") || output.contains("Address in use")) {
            return Optional.empty();
        }
        throw new IllegalStateException(binary + " did not start. It said:\n" + output);
    }

    static String read(Path log) {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
