package dev.holdfast.torture;

import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.history.TargetLock;
import java.nio.file.Path;
import java.util.List;

/** Who works in a run, with which parameters on their URI, and where they record it. */
record RunPlan(Path directory, long seed, int clients, List<Workload> workloads, String parameters) {
    String uri(String deployed) {
        return parameters.isEmpty() ? deployed : deployed + (deployed.contains("?") ? "&" : "?") + parameters;
    }

    List<TargetLock> targets() {
        return workloads.stream()
                .flatMap(workload -> workload.targets().stream())
                .toList();
    }
}
