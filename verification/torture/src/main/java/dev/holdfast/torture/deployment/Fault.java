package dev.holdfast.torture.deployment;

import dev.holdfast.torture.history.FaultImpact;
import java.util.List;

/** A kind of fault. */
public record Fault(String name, FaultImpact impact, Action action) {

    /** Does the damage, lets it last, and undoes it. */
    public interface Action {
        /** Runs the fault from its start to its healing. */
        void inflict(FaultContext context) throws InterruptedException;
    }

    /** Returns a client's faults for a store whose wake-ups no proxy can pick out, and whose connections are slow to open. */
    static List<Fault> onOpaqueLinks(List<Fault> clientFaults) {
        return clientFaults.stream()
                .filter(fault -> !fault.name().equals("drop wake-ups"))
                .map(fault -> fault.name().equals("drop replies")
                        ? new Fault(fault.name(), FaultImpact.OUTAGE, fault.action())
                        : fault)
                .toList();
    }
}
