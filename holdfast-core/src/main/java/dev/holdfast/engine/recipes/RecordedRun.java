package dev.holdfast.engine.recipes;

import dev.holdfast.Leasable;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Scheduler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task's run under a lease. How it ended is written to the name's mark before the lease is released. */
abstract class RecordedRun implements EngineAccess.Run, CompoundLease.BeforeRelease {
    final ClientContext context;
    final HeldLease held;
    private final CompoundLease lease;

    /** Absent while the task runs. */
    volatile @Nullable Boolean succeeded;

    RecordedRun(ClientContext context, HeldLease held, @Nullable Thread owner) {
        this.context = context;
        this.held = held;
        lease = CompoundLease.of(List.of(held), Scheduler.NEVER, owner, this);
    }

    @Override
    public final CompoundLease lease() {
        return lease;
    }

    @Override
    public final void taskEnded(boolean success) {
        succeeded = success;
    }

    /** Tells whether the task must run even if its caller has just withdrawn. */
    abstract boolean isOwed();

    final <E extends Exception> void perform(Leasable.Action<E> task) throws E {
        try (lease) {
            boolean returned = false;
            try {
                lease.reportTaken(() -> false);
                lease.checkValid();
                task.run(lease);
                returned = true;
            } finally {
                succeeded = returned;
            }
        }
    }
}
