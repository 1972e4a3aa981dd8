package dev.holdfast.engine.recipes;

import dev.holdfast.ConfigurationException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A run that leaves a mark only if it succeeds. The lock is held until the store has that mark. */
final class OnceRun extends RecordedRun {
    private final long memoryMillis;

    OnceRun(ClientContext context, HeldLease held, @Nullable Thread owner, long memoryMillis) {
        super(context, held, owner);
        this.memoryMillis = memoryMillis;
    }

    static boolean isOwn(Mark mark) {
        return mark.value() == RunRecord.ONCE;
    }

    static ConfigurationException takenByJob(String name) {
        return new ConfigurationException(
                "The store remembers " + Text.quote(name) + " as a job. Give getOnce a name that no job has.");
    }

    @Override
    boolean isOwed() {
        return false;
    }

    @Override
    public void checkMayClose(boolean delayed) {
        if (succeeded == null) {
            throw new IllegalMonitorStateException(
                    "The lease on " + Text.quote(held.name()) + " ends with its task. Return, or throw, instead.");
        }
    }

    @Override
    public CompletableFuture<?> start() {
        CompletableFuture<Boolean> recorded = new CompletableFuture<>();
        if (Boolean.TRUE.equals(succeeded)) {
            record(recorded, context.scheduler.now() + held.owner.settings.lease(), 0);
        } else {
            recorded.complete(false);
        }
        return recorded;
    }

    /** It outlasts a failover, because giving up lets the task run again. */
    private void record(CompletableFuture<Boolean> recorded, long until, int failures) {
        Mark mark = new Mark(RunRecord.ONCE, "", memoryMillis);
        context.retries.whenDone(Marks.raise(context, held, mark, StoreQueries.LIMIT), (written, failure) -> {
            long retryAt = context.scheduler.now() + StoreQueries.backOff(failures);
            if (failure == null && written) {
                recorded.complete(true);
            } else if (failure == null) {
                recorded.completeExceptionally(Marks.gone(held));
            } else if (failure instanceof StoreUnavailableException && held.isValid() && retryAt < until) {
                context.scheduler.at(retryAt, () -> record(recorded, until, failures + 1));
            } else {
                recorded.completeExceptionally(new StoreUnavailableException(
                        "The task for " + Text.quote(held.name())
                                + " has run, but is not remembered, and may run again. " + failure.getMessage(),
                        failure));
            }
        });
    }
}
