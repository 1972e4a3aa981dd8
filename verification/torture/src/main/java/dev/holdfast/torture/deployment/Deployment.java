package dev.holdfast.torture.deployment;

import dev.holdfast.torture.history.TargetLock;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The servers of a run. All that the run knows of a kind of store is here. */
public interface Deployment extends AutoCloseable {

    /** Returns what runs here, for the report. */
    String describe();

    /** Opens a way to the servers for one client, which can be broken for it alone. */
    ClientNetwork connect();

    /** Returns what can befall the servers. Each fault returns with the servers whole again. */
    List<Fault> faults();

    /** Returns what the store holds although every name is idle. */
    List<String> residue();

    /** Returns the length of a lease. It outlasts the 2 s that a lost wake-up may cost, so that an orphan shows. */
    default Duration lease() {
        return Duration.ofSeconds(3);
    }

    /** Returns the faults of a client as they apply to this store. */
    default List<Fault> adapt(List<Fault> clientFaults) {
        return clientFaults;
    }

    /** Looks for a failover that no fault asked for, as a starved machine may cause, since the last look. */
    default UnplannedFailover unplannedFailover() {
        return new UnplannedFailover(false, Set.of());
    }

    @Override
    void close();

    /** Whether there was an unplanned failover, and which names it may have made the store forget. */
    record UnplannedFailover(boolean happened, Set<TargetLock> forgotten) {}
}
