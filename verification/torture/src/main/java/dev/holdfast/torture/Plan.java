package dev.holdfast.torture;

import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.history.Target;
import java.nio.file.Path;
import java.util.List;

/** Who works in a run, and where they record it. */
record Plan(Path directory, long seed, int clients, List<Workload> workloads) {

    List<Target> targets() {
        return workloads.stream()
                .flatMap(workload -> workload.targets().stream())
                .toList();
    }
}
