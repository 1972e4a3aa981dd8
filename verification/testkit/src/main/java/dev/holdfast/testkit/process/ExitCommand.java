package dev.holdfast.testkit.process;

import java.io.IOException;

/**
 * A shell command that runs when this JVM ends, however it ends. A shutdown hook would miss SIGKILL, so a shell waits
 * on a pipe that the kernel closes with the JVM.
 */
final class ExitCommand {
    // Ctrl-C reaches the whole process group, and must not end the shell before it has done its work.
    private static final String WAIT_FOR_PARENT = "trap '' INT TERM HUP; read line; ";

    private final Process shell;

    /** The command finds {@code argument} in {@code $1}. */
    ExitCommand(String command, String argument) {
        shell = Processes.start(new ProcessBuilder("sh", "-c", WAIT_FOR_PARENT + command, "holdfast-on-exit", argument)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD));
    }

    /** Runs the command now, and waits for it. */
    void runNow() {
        try {
            shell.getOutputStream().close();
        } catch (IOException ignored) {
            // The shell went first.
        }
        shell.onExit().join();
    }

    /** Makes sure that the command never runs. */
    void cancel() {
        shell.toHandle().destroyForcibly();
    }
}
