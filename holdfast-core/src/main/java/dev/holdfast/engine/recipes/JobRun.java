package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Status;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The run of a tick that has been recorded as started. */
final class JobRun extends RecordedRun {
    private final RunNote note;
    private final long memoryMillis;

    JobRun(ClientContext context, HeldLease held, @Nullable Thread owner, RunNote note, long memoryMillis) {
        super(context, held, owner);
        this.note = note;
        this.memoryMillis = memoryMillis;
    }

    /** Tells the meters of a job's last success. */
    static void report(ClientContext context, String name, long lastSuccess) {
        Probe probe = context.probe;
        if (probe != null) {
            context.callbacks.runWatched(() -> probe.jobSeen(name, lastSuccess));
        }
    }

    /** A failure costs only a warning from the next call: the tick is used up either way. */
    static CompletableFuture<Boolean> recordEnd(ClientContext context, HeldLease lease, Mark over) {
        return Marks.raise(context, lease, over, ClientContext.ANSWER_WAIT).exceptionally(failure -> false);
    }

    @Override
    boolean isOwed() {
        return true;
    }

    /** The calls for later ticks would wait out the delay. */
    @Override
    public void checkMayClose(boolean delayed) {
        if (delayed) {
            throw new IllegalMonitorStateException("The lease of job " + Text.quote(held.name())
                    + " cannot be kept after its run. Its tick does not run twice, however quick the run was.");
        }
    }

    /** A task that closes its own lease has finished. */
    @Override
    public CompletableFuture<?> start() {
        RunNote ended = note.ended(
                Boolean.FALSE.equals(succeeded) ? Status.FAILED : Status.FINISHED,
                note.started() + held.age().toMillis());
        report(context, held.name(), ended.lastSuccess());
        return recordEnd(context, held, new Mark(RunRecord.over(note.tick()).mark(), ended.encode(), memoryMillis));
    }
}
