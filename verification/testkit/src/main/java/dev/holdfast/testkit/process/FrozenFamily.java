package dev.holdfast.testkit.process;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** A process and its descendants, paused with SIGSTOP. They go on when this JVM ends, so that they can end too. */
public final class FrozenFamily {
    private final List<ProcessHandle> members;
    private final ExitCommand thaw;

    /** Pauses the parent first, so that it starts no child that is missed. */
    public FrozenFamily(Process parent) {
        Processes.freeze(parent);
        members = Stream.concat(Stream.of(parent.toHandle()), parent.descendants())
                .toList();
        String ids = members.stream().map(member -> Long.toString(member.pid())).collect(joining(" "));
        thaw = new ExitCommand("kill -s CONT $1", ids);
        // A child may have ended meanwhile.
        Processes.run(List.of("sh", "-c", "kill -s STOP " + ids + " || true"));
    }

    /** Lets them all go on. */
    public void thaw() {
        thaw.runNow();
    }

    /** Sends SIGKILL to them all. */
    public void kill() {
        members.forEach(ProcessHandle::destroyForcibly);
        thaw.cancel();
    }
}
