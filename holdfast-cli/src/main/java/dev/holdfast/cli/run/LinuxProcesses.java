package dev.holdfast.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.cli.view.Screen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Linux tells about processes and Java does not. Other systems get a cautious answer. */
final class LinuxProcesses {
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
        return read(process, "environ").contains(name + "=");
    }

    /** Tells whether a terminal sends its Ctrl-C to this process. */
    static boolean isInForeground(ProcessHandle process) {
        List<String> stat = stat(process);
        return stat.isEmpty() ? Screen.isPresent() : stat.get(GROUP).equals(stat.get(FOREGROUND_GROUP));
    }

    /** Returns the fields after the name, which may itself hold spaces and brackets. */
    private static List<String> stat(ProcessHandle process) {
        String line = read(process, "stat");
        return line.isEmpty()
                ? List.of()
                : List.of(line.substring(line.lastIndexOf(')') + 2).split(" ", -1));
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(process.pid()), file), ISO_8859_1);
        } catch (IOException e) {
            // It has ended, it is another user's, or this is not Linux.
            return "";
        }
    }
}
