package dev.holdfast.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Starts and signals processes. Nothing here minds the interrupt flag, so that clean-up works after a time-out. */
public final class Processes {
    private Processes() {}

    static Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + builder.command().get(0), e);
        }
    }

    /** Starts a process that is killed when this JVM ends, even if it is frozen by then. */
    public static Process startTethered(ProcessBuilder builder) {
        return startTethered(builder, "KILL");
    }

    /** Starts a process that gets this signal when this JVM ends. */
    public static Process startTethered(ProcessBuilder builder, String signal) {
        Process process = start(builder);
        ExitCommand onExit = new ExitCommand("kill -s " + signal + " \"$1\"", Long.toString(process.pid()));
        // Once the process has gone, its id may come to mean another.
        CompletableFuture<Void> unused = process.onExit().thenRun(onExit::cancel);
        return process;
    }

    /** Runs a command to its end, and fails with its output unless it succeeds. */
    public static void run(List<String> command) {
        Process process = start(new ProcessBuilder(command).redirectErrorStream(true));
        try (InputStream in = process.getInputStream()) {
            process.getOutputStream().close();
            String output = new String(in.readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed: " + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL and waits for the end. What the process has printed can still be read. */
    public static void kill(Process process) {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    public static void freeze(Process process) {
        signal(process, "STOP");
    }

    public static void thaw(Process process) {
        signal(process, "CONT");
    }

    public static void signal(Process process, String signal) {
        if (!process.isAlive()) {
            throw new IllegalStateException("Cannot send SIG" + signal + ": process " + process.pid() + " has ended");
        }
        run(List.of("sh", "-c", "kill -s " + signal + " " + process.pid()));
    }
}
