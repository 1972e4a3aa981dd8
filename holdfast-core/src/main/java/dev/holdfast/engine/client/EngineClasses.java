package dev.holdfast.engine.client;

import java.util.List;

/**
 * Initialises the engine's classes as a client starts. A class whose initialiser runs out of heap or stack can never be
 * used again, and some are first needed at the worst moment, as when a lease is lost.
 */
final class EngineClasses {
    /** Those that have static state. A test keeps the list whole. */
    static final List<String> NAMES = List.of(
            "Hold$State",
            "Job$Outcome",
            "Job$Status",
            "LeaseLoss$Reason",
            "LockMode",
            "LockOptions",
            "engine.Loss$1",
            "engine.acquire.StoreRelease",
            "engine.acquire.Waiter",
            "engine.admin.Revocation",
            "engine.client.Client",
            "engine.client.HostName",
            "engine.client.StoreConnector",
            "engine.deadlock.WaitReporter",
            "engine.history.BatchSender",
            "engine.history.CallInbox",
            "engine.history.HistoryFormat$1",
            "engine.history.HoldSearch",
            "engine.history.Listeners",
            "engine.history.LongHoldWarning",
            "engine.history.Recorder",
            "engine.history.Revocations",
            "engine.lease.CompoundLease$BeforeRelease",
            "engine.lease.HeldLease",
            "engine.lease.LeaseHandle",
            "engine.lease.LeaseOwner$Kind",
            "engine.lease.LossListener",
            "engine.lease.Watchdog",
            "engine.partitions.PartitionMember",
            "engine.recipes.ElectionCandidate",
            "engine.recipes.JobStartCall",
            "engine.recipes.JobStartCall$Role",
            "engine.recipes.JobView",
            "engine.recipes.LeaderTerm",
            "engine.recipes.RunNote",
            "engine.support.ClientContext$State",
            "internal.Probe$Result",
            "internal.Probe$Watch",
            "memory.store.LockEntry",
            "memory.store.MemoryServer",
            "memory.store.MemoryStore",
            "spi.DiagnosableStore$Finding$Level",
            "spi.Mark",
            "spi.Share",
            "spi.Share$1",
            "spi.StoreUri",
            "spi.Validity",
            "util.Fields",
            "util.Limits",
            "util.Mailbox",
            "util.Retries",
            "util.Threads",
            "util.TimerBatch",
            "util.TimerThread");

    private EngineClasses() {}

    static void initialise() {
        for (String name : NAMES) {
            try {
                Class.forName("dev.holdfast." + name);
            } catch (ClassNotFoundException e) {
                // A repackaged or shrunk jar only does without this precaution.
            }
        }
    }
}
