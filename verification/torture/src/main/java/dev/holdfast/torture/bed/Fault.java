package dev.holdfast.torture.bed;

import dev.holdfast.torture.history.Harm;

/** A kind of fault. */
public record Fault(String name, Harm harm, Action action) {

    /** Does the damage, lets it last, and undoes it. */
    public interface Action {
        /** Runs the fault from its start to its healing. */
        void inflict(Blow blow) throws InterruptedException;
    }
}
