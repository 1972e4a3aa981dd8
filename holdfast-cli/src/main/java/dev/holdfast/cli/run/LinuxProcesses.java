package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.cli.view.Screen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Linux tells about processes and Java does not. Other systems get a cautious answer. */
public final class LinuxProcesses {
    private static final int STATE = 0;
    private static final int GROUP = 2;
    private static final int FOREGROUND_GROUP = 5;
    private static final int THREADS = 17;

    private LinuxProcesses() {}

    /** Java counts a zombie as alive, and in a container nobody may ever collect it. */
    static boolean isRunning(ProcessHandle process) {
        List<String> stat = stat(process);
        boolean zombie = !stat.isEmpty()
                && stat.get(STATE).equals("Z")
                && stat.get(THREADS).equals("1");
        return !zombie && process.isAlive();
    }

    static boolean hasVariable(ProcessHandle process, String name) {
        return read(Long.toString(process.pid()), "environ").contains(name + "=");
    }

    /** Reads a list that the kernel keeps, with one character for each byte. It is empty on other systems. */
    public static List<String> entries(String pid, String file) {
        List<String> parts = List.of(read(pid, file).split("\0", -1));
        return parts.subList(0, parts.size() - 1);
    }

    /** Tells whether a terminal sends its Ctrl-C to this process. */
    static boolean isInForeground(ProcessHandle process) {
        List<String> stat = stat(process);
        return stat.isEmpty() ? Screen.isPresent() : stat.get(GROUP).equals(stat.get(FOREGROUND_GROUP));
    }

    /** Returns the fields after the name, which may itself hold spaces and brackets. */
    private static List<String> stat(ProcessHandle process) {
        String line = read(Long.toString(process.pid()), "stat");
        return line.isEmpty()
                ? List.of()
                : List.of(line.substring(line.lastIndexOf(')') + 2).split(" ", -1));
    }

    private static String read(String pid, String file) {
        try {
            return Files.readString(Path.of("/proc", pid, file), ISO_8859_1);
        } catch (IOException e) {
            // It has ended, it is another user's, or this is not Linux.
            return "";
        }
    }
}
