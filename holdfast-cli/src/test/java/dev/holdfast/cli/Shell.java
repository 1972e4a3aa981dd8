package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Runs scripts as a user would: in a folder of their own, with the launcher on PATH and cron's bare locale. */
final class Shell implements AutoCloseable {
    static final Duration WAIT_LIMIT = Duration.ofMinutes(4);

    private final Path directory;
    private final String uri;
    private final List<ProcessHandle> started = new ArrayList<>();

    Shell(Path directory, String uri) throws IOException {
        this.directory = directory;
        this.uri = uri;
        Files.createSymbolicLink(
                directory.resolve("holdfast"), Path.of("holdfast").toAbsolutePath());
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(WAIT_LIMIT).pollInterval(Duration.ofMillis(20)).until(condition);
    }

    Result run(String script) throws Exception {
        return start(script).result();
    }

    Job start(String script) throws IOException {
        Path file = Files.writeString(Files.createTempFile(directory, "job", ".sh"), script);
        Path out = Path.of(file + ".out");
        Path err = Path.of(file + ".err");
        ProcessBuilder builder = new ProcessBuilder("sh", file.toString())
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().merge("PATH", directory.toString(), (path, first) -> first + ":" + path);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("LC_ALL", "C");
        builder.environment().put("HOLDFAST_URI", uri);
        // The JVM announces these on standard error.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        started.add(process.toHandle());
        return new Job(process, out, err);
    }

    /** Waits for a script to write a line to this file. */
    String awaitFile(String name) throws IOException {
        Path file = directory.resolve(name);
        until(() -> Files.exists(file) && Files.readString(file).endsWith("\n"));
        return Files.readString(file).strip();
    }

    /** Waits for a script to write a process id to this file. */
    ProcessHandle awaitProcess(String name) throws IOException {
        ProcessHandle process =
                ProcessHandle.of(Long.parseLong(awaitFile(name))).orElseThrow();
        started.add(process);
        return process;
    }

    /** A zombie has no command. */
    static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    @Override
    public void close() {
        for (ProcessHandle process : started) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    record Job(Process process, Path out, Path err) {

        void type(String text) throws IOException {
            process.getOutputStream().write(text.getBytes(UTF_8));
            process.getOutputStream().flush();
        }

        void signal(String name) throws Exception {
            assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                            .start()
                            .waitFor())
                    .isZero();
        }

        Result result() throws Exception {
            boolean ended = process.waitFor(WAIT_LIMIT.toSeconds(), TimeUnit.SECONDS);
            assertThat(ended)
                    .as("The script has ended. %s", Files.readString(err))
                    .isTrue();
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        }
    }
}
