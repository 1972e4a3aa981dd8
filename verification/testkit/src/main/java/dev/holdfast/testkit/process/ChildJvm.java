package dev.holdfast.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A main class that runs in a JVM of its own, on this JVM's class path. It never outlives this JVM. */
public final class ChildJvm implements AutoCloseable {
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(60);
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);
    private static final int LINES_SHOWN = 40;

    private final String name;
    private final Process process;
    private final ProcessOutput stdout = new ProcessOutput();
    private final ProcessOutput stderr = new ProcessOutput();

    private ChildJvm(String name, Process process) {
        this.name = name + " (pid " + process.pid() + ")";
        this.process = process;
    }

    /** Starts {@code mainClass} with these arguments. */
    public static ChildJvm start(Class<?> mainClass, String... arguments) {
        return of(mainClass).start(arguments);
    }

    /** Prepares a child with settings other than the defaults. */
    public static Launcher of(Class<?> mainClass) {
        return new Launcher(mainClass);
    }

    /** Returns the id of the process. */
    public long pid() {
        return process.pid();
    }

    /** Tells whether the process is still there, frozen or not. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Writes a line to the child's standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot send '" + line + "' to " + name + transcript(), e);
        }
    }

    /** Like {@link #awaitLine(String, Duration)}, with a limit of a minute, which is ample for a start-up. */
    public String awaitLine(String prefix) throws InterruptedException {
        return awaitLine(prefix, WAIT_LIMIT);
    }

    /**
     * Returns the first line of standard output that starts with {@code prefix} and has not been returned before. Other
     * lines stay for later calls.
     *
     * @throws AssertionError with what the child has printed, if it ends or the time runs out first
     */
    public String awaitLine(String prefix, Duration timeout) throws InterruptedException {
        return awaitLine("a line that starts with '" + prefix + "'", line -> line.startsWith(prefix), timeout);
    }

    /** Like {@link #awaitLine(String, Duration)}, for any test of a line. */
    public String awaitLine(Predicate<String> wanted, Duration timeout) throws InterruptedException {
        return awaitLine("a matching line", wanted, timeout);
    }

    private String awaitLine(String what, Predicate<String> wanted, Duration timeout) throws InterruptedException {
        Optional<String> line = stdout.take(wanted, timeout);
        if (line.isPresent()) {
            return line.get();
        }
        String failure = stdout.hasEnded()
                ? " ended with exit code " + awaitExit(LAST_WORDS) + " before it printed " + what
                : " did not print " + what + " within " + timeout.toMillis() + " ms";
        throw new AssertionError(name + failure + transcript());
    }

    /** Returns every line of standard output so far. */
    public List<String> lines() {
        return stdout.lines();
    }

    /** Returns every line of standard error so far. */
    public List<String> errorLines() {
        return stderr.lines();
    }

    /**
     * Waits until the child has ended and its output has been read, and returns its exit code.
     *
     * @throws AssertionError with what the child has printed, if the time runs out first
     */
    public int awaitExit(Duration timeout) throws InterruptedException {
        if (!process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new AssertionError(name + " did not end within " + timeout.toMillis() + " ms" + transcript());
        }
        stdout.awaitEnd(LAST_WORDS);
        stderr.awaitEnd(LAST_WORDS);
        return process.exitValue();
    }

    /** Sends SIGKILL, so that no hook or {@code finally} runs, and waits until the process has gone. */
    public void kill() {
        Processes.kill(process);
    }

    /** Pauses every thread with SIGSTOP, as a long garbage collection or a suspended machine would. */
    public void freeze() {
        Processes.freeze(process);
    }

    /** Lets a frozen child go on. */
    public void thaw() {
        Processes.thaw(process);
    }

    /** Returns the latest lines of both streams, to append to the message of a failure. */
    public String transcript() {
        return tail("stdout", stdout.lines()) + tail("stderr", stderr.lines());
    }

    /** Kills the child if it is still there. */
    @Override
    public void close() {
        kill();
    }

    private static String tail(String stream, List<String> lines) {
        return lines.stream()
                .skip(Math.max(0, lines.size() - LINES_SHOWN))
                .map(line -> "\n  " + stream + "| " + line)
                .collect(Collectors.joining());
    }

    /** The settings of a child. */
    public static final class Launcher {
        private static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        // No file left by a kill, and UTF-8 in any locale.
        private static final List<String> DEFAULTS = List.of(
                "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8");

        private final Class<?> mainClass;
        private final List<String> options = new ArrayList<>(DEFAULTS);
        private Path javaHome = Path.of(System.getProperty("java.home"));
        private Consumer<String> listener = line -> {};

        private Launcher(Class<?> mainClass) {
            this.mainClass = mainClass;
            options.addAll(QUICK_START);
        }

        /** Leaves the JVM its own choice of compilers and collector, in place of those that start quickly. */
        public Launcher fullSpeed() {
            options.removeAll(QUICK_START);
            return this;
        }

        /** Adds options for the JVM, such as {@code -Xmx32m}. */
        public Launcher jvmOptions(String... more) {
            options.addAll(List.of(more));
            return this;
        }

        /** Runs the child on another JDK. */
        public Launcher javaHome(Path javaHome) {
            this.javaHome = javaHome;
            return this;
        }

        /** Has {@code listener} called with each line of standard output as it comes. */
        public Launcher onLine(Consumer<String> listener) {
            this.listener = listener;
            return this;
        }

        /** Starts a child with these arguments. */
        public ChildJvm start(String... arguments) {
            List<String> command = new ArrayList<>();
            command.add(javaHome.resolve("bin/java").toString());
            command.addAll(options);
            command.add(mainClass.getName());
            command.addAll(List.of(arguments));
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().put("CLASSPATH", classPath());

            Process process = Processes.startTethered(builder);
            ChildJvm child = new ChildJvm(mainClass.getSimpleName(), process);
            Consumer<String> onLine = listener;
            Threads.start("child-stdout", () -> child.stdout.collect(process.getInputStream(), onLine));
            Threads.start("child-stderr", () -> child.stderr.collect(process.getErrorStream(), line -> {}));
            return child;
        }

        // Surefire moves the modules among the dependencies to the module path.
        private static String classPath() {
            return Stream.of("java.class.path", "jdk.module.path")
                    .map(property -> System.getProperty(property, ""))
                    .filter(path -> !path.isEmpty())
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }
}
