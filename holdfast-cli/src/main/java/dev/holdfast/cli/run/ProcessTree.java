package dev.holdfast.cli.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A command and all that it started. They have no process group of their own, which would cost them the terminal. They
 * are found by parentage, and on Linux also by a variable that they inherit, which finds those whose parent has gone.
 */
final class ProcessTree {
    private static final long POLL = Duration.ofMillis(10).toNanos();
    private static final long KILL_LIMIT = Duration.ofSeconds(5).toNanos();

    private final String marker;
    /** Parents come first, so that a script is not left to run its next line when its child dies. */
    private final Set<ProcessHandle> members = new LinkedHashSet<>();

    ProcessTree(String marker, List<ProcessHandle> known) {
        this.marker = marker;
        members.addAll(known);
    }

    /** Sends TERM, and KILL once time is up. Returns the ids of those that even KILL did not end. */
    List<Long> stop(BooleanSupplier timeIsUp) {
        while (search()) {
            members.forEach(ProcessHandle::destroy);
            while (members.stream().anyMatch(LinuxProcesses::isRunning) && !timeIsUp.getAsBoolean()) {
                LockSupport.parkNanos(POLL);
            }
            if (timeIsUp.getAsBoolean()) {
                return kill();
            }
        }
        return List.of();
    }

    private List<Long> kill() {
        long start = System.nanoTime();
        while (search() && System.nanoTime() - start < KILL_LIMIT) {
            members.forEach(ProcessHandle::destroyForcibly);
            LockSupport.parkNanos(POLL);
        }
        return members.stream().map(ProcessHandle::pid).toList();
    }

    /** Brings the members up to date, and tells whether there are any. */
    private boolean search() {
        Map<ProcessHandle, List<ProcessHandle>> children = new HashMap<>();
        ProcessHandle.allProcesses().forEach(process -> {
            process.parent()
                    .ifPresent(parent -> children.computeIfAbsent(parent, p -> new ArrayList<>())
                            .add(process));
            if (LinuxProcesses.hasVariable(process, marker)) {
                members.add(process);
            }
        });
        List<ProcessHandle> found = new ArrayList<>(members);
        for (int i = 0; i < found.size(); i++) {
            for (ProcessHandle child : children.getOrDefault(found.get(i), List.of())) {
                if (members.add(child)) {
                    found.add(child);
                }
            }
        }
        members.removeIf(process -> !LinuxProcesses.isRunning(process));
        return !members.isEmpty();
    }
}
