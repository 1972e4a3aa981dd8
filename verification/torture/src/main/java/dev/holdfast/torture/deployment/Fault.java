package dev.holdfast.torture.deployment;

import dev.holdfast.torture.history.FaultImpact;

/** A kind of fault. */
public record Fault(String name, FaultImpact impact, Action action) {

    /** Does the damage, lets it last, and undoes it. */
    public interface Action {
        /** Runs the fault from its start to its healing. */
        void inflict(FaultContext context) throws InterruptedException;
    }
}
