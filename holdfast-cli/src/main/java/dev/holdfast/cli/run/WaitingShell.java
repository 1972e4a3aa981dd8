package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.util.Map;
import java.util.Optional;

/**
 * The process that becomes the command. The launcher forks it before it turns into the JVM, so it is the JVM's child,
 * but has the caller's descriptors, signals, limits and arguments. It reads one script from a pipe, and runs it with
 * {@code $hf_env} set to a call of {@code env}.
 */
public final class WaitingShell {
    /** Absent under {@code java -jar}, and where the launcher could not fork it. */
    static final Optional<WaitingShell> OF_LAUNCHER =
            Optional.ofNullable(System.getProperty("holdfast.waitingShell")).map(WaitingShell::new);

    private final long pid;
    private final OutputStream pipe;
    private final boolean hasGnuEnv;

    private WaitingShell(String description) {
        String[] fields = description.split(",", -1);
        pid = Long.parseLong(fields[0]);
        pipe = adopt(Integer.parseInt(fields[1]));
        hasGnuEnv = fields[2].equals("gnu");
    }

    /** Lets a shell that was not needed end, and reaps it. */
    public static void dismiss() {
        OF_LAUNCHER.ifPresent(shell -> {
            try {
                shell.pipe.close();
                ProcessHandle.of(shell.pid)
                        .map(ChildProcess::adopt)
                        .ifPresent(child -> child.exitCode()
                                .completeOnTimeout(0, 1, SECONDS)
                                .join());
            } catch (IOException e) {
                // The pipe closes with the JVM.
            }
        });
    }

    ChildProcess become(Program program, Map<String, String> variables) throws IOException {
        ChildProcess child =
                ChildProcess.adopt(ProcessHandle.of(pid).orElseThrow(() -> new IOException("its shell was killed")));
        // In braces, so that no part of it runs if the JVM dies while it writes.
        StringBuilder script =
                new StringBuilder("{\nshift $(($# - " + program.words().size() + "))\n");
        program.secrets().forEach(name -> script.append("unset " + name + "\n"));
        variables.forEach((name, value) -> script.append(export(name, value)));
        if (program.executable().contains("=") || program.executable().equals("-")) {
            // Env would not take this for a command.
            script.append("set -- /bin/sh -c 'exec \"$@\"' holdfast \"$@\"\n");
        }
        String options = hasGnuEnv ? restoreOddVariables(script) : "--";
        try (pipe) {
            pipe.write((script + "exec $hf_env " + options + " \"$@\"\n}").getBytes(ISO_8859_1));
        }
        return child;
    }

    /**
     * Dash drops the variables whose names it cannot use, such as {@code db.url} and bash's exported functions. Env
     * takes their values from other variables, because {@code ps} shows its arguments.
     */
    private String restoreOddVariables(StringBuilder script) {
        StringBuilder unset = new StringBuilder();
        StringBuilder assignments = new StringBuilder("--");
        int count = 0;
        for (String entry : LinuxProcesses.entries(Long.toString(pid), "environ")) {
            String[] parts = entry.split("=", 2);
            if (parts.length == 2 && !parts[0].matches("|[A-Za-z_]\\w*")) {
                String carrier = "hf_odd" + count++;
                script.append(export(carrier, parts[1]));
                unset.append("-u " + carrier + " ");
                assignments.append(" '" + parts[0].replaceAll("['\\\\]", "\\\\$0") + "'=${" + carrier + "}");
            }
        }
        return unset + "-S " + Program.quote(assignments.toString());
    }

    private static String export(String name, String value) {
        return "export " + name + "=" + Program.quote(value) + "\n";
    }

    /** Java has no public way to use a descriptor that it has inherited. */
    private static OutputStream adopt(int descriptor) {
        try {
            Constructor<FileDescriptor> constructor = FileDescriptor.class.getDeclaredConstructor(int.class);
            constructor.setAccessible(true);
            return new FileOutputStream(constructor.newInstance(descriptor));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(ChildProcess.UNKNOWN_JAVA, e);
        }
    }
}
