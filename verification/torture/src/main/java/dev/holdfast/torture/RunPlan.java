package dev.holdfast.torture;

import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.history.TargetLock;
import java.nio.file.Path;
import java.util.List;

/** Who works in a run, and where they record it. */
record RunPlan(Path directory, long seed, int clients, List<Workload> workloads) {

    List<TargetLock> targets() {
        return workloads.stream()
                .flatMap(workload -> workload.targets().stream())
                .toList();
    }
}
