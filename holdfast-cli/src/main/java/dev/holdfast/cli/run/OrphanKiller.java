package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Stops the command if the wrapper is killed. It is a sleeping shell that reads a pipe from the wrapper. If the pipe
 * closes before the orphan killer is dismissed, it runs {@link #main} with the last line that it read.
 */
public final class OrphanKiller {
    private static final String SCRIPT = """
            trap '' HUP INT QUIT TERM USR1 TSTP
            orders='0 0 0'
            while read -r line; do orders=$line; done
            [ "$orders" = dismissed ] || exec "$@" $orders
            """;

    private final Process shell;

    OrphanKiller(Program program, String marker, Duration grace) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = program.withoutSecrets(List.of(
                        "/bin/sh",
                        "-c",
                        SCRIPT,
                        "holdfast-orphan-killer",
                        java,
                        "-XX:+UseSerialGC",
                        "-Xmx64m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OrphanKiller.class.getName(),
                        marker,
                        Long.toString(grace.toMillis())))
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT);
        // Options that are meant for other JVMs, such as a collector or a debugger's port, could keep this one from
        // starting.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        shell = builder.start();
    }

    /** Takes the marker, the grace, the command's pid, its start, and the time by which it must be killed. */
    public static void main(String[] arguments) {
        long grace = Math.min(Long.parseLong(arguments[1]), Long.parseLong(arguments[4]) - System.currentTimeMillis());
        long killAt = System.nanoTime() + Duration.ofMillis(Math.max(grace, 0)).toNanos();
        long pid = Long.parseLong(arguments[2]);
        List<ProcessHandle> command = ProcessHandle.of(pid).stream()
                .filter(process -> pid > 0 && isAbout(startOf(process), Long.parseLong(arguments[3])))
                .toList();
        new ProcessTree(arguments[0], command).stop(() -> System.nanoTime() - killAt >= 0);
        System.err.println("holdfast: The wrapper was killed, so its command was stopped. The lease lapses by itself.");
    }

    void watch(ProcessHandle command, Duration untilKill) {
        send(command.pid() + " " + startOf(command) + " " + (System.currentTimeMillis() + untilKill.toMillis()));
    }

    void dismiss() {
        send("dismissed");
        try {
            shell.getOutputStream().close();
            shell.onExit().join();
        } catch (IOException e) {
            shell.destroyForcibly();
        }
    }

    private void send(String line) {
        try {
            shell.getOutputStream().write((line + "\n").getBytes(US_ASCII));
            shell.getOutputStream().flush();
        } catch (IOException e) {
            // Someone killed the orphan killer. The wrapper itself still watches the command.
        }
    }

    /** The start tells a reused pid from the command's. Two JVMs may round the time of boot differently. */
    private static boolean isAbout(long start, long expected) {
        return Math.abs(start - expected) <= 2000;
    }

    private static long startOf(ProcessHandle process) {
        return process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
    }
}
