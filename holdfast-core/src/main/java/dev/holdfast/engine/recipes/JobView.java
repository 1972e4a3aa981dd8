package dev.holdfast.engine.recipes;

import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.AsyncBody;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.recipes.JobStartCall.Result;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The view of a name as a job. Each call makes a {@link JobStartCall}, and runs the task if that wins.
 */
public final class JobView implements Job, EngineAccess.ForJob {
    private static final Duration DEFAULT_MEMORY = Duration.ofDays(7);

    private final Acquirer acquirer;
    private final long memoryMillis;

    public JobView(Acquirer acquirer) {
        this(acquirer, DEFAULT_MEMORY);
    }

    private JobView(Acquirer acquirer, Duration memory) {
        this.acquirer = acquirer;
        memoryMillis = Limits.jobMemory(memory).toMillis();
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Job rememberingFor(Duration time) {
        return new JobView(acquirer, time);
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Leasable.Action<E> task) throws E {
        Limits.present("The task", task);
        JobStartCall call = callFor(tick, null, Thread.currentThread());
        try {
            return follow(call.awaitUninterruptibly(), task);
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        JobStartCall call = callFor(tick, wait, Thread.currentThread());
        try {
            return follow(call.await(), task);
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        return followAsync(callFor(tick, null, null), task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        return followAsync(callFor(tick, wait, null), task);
    }

    @Override
    public Optional<Lease> start(Instant tick) throws InterruptedException {
        JobStartCall call = callFor(tick, null, Thread.currentThread());
        try {
            return Optional.ofNullable(call.await().lease());
        } catch (VirtualMachineError e) {
            call.abandon(e);
            throw e;
        }
    }

    @Override
    public String toString() {
        return "Job[" + Text.quote(name()) + "]";
    }

    private JobStartCall callFor(Instant tick, @Nullable Duration wait, @Nullable Thread caller) {
        return new JobStartCall(acquirer, Limits.tickMillis(tick), memoryMillis, wait, caller);
    }

    private static <E extends Exception> Outcome follow(Result start, Leasable.Action<E> task) throws E {
        CompoundLease won = start.lease();
        if (won != null) {
            try (won) {
                won.reportTaken(() -> false);
                won.checkValid();
                task.run(won);
            }
        }
        return start.outcome();
    }

    /** Once the tick is used up, the task runs even if the result has just been cancelled. */
    private CompletableFuture<Outcome> followAsync(
            JobStartCall call, Function<? super Lease, ? extends CompletionStage<?>> task) {
        CompletableFuture<Outcome> result = new CompletableFuture<>();
        Retries retries = acquirer.context().retries;
        CompletableFuture<@Nullable Object> ran = new CompletableFuture<>();
        AsyncBody<@Nullable Object> run = new AsyncBody<>(retries, lease -> runTask(task, lease), ran);
        retries.whenDone(ran, (value, failure) -> {
            boolean unused = failure == null ? result.complete(Outcome.RAN) : result.completeExceptionally(failure);
        });
        call.async(result, start -> {
            Lease won = start.lease();
            if (won == null) {
                result.complete(start.outcome());
            } else {
                run.run(won);
            }
        });
        return result;
    }

    /** Nothing follows the task's start here, because an error in that would release the lock under the running task. */
    @SuppressWarnings("unchecked") // Its value is never read.
    private static CompletionStage<@Nullable Object> runTask(
            Function<? super Lease, ? extends CompletionStage<?>> task, Lease lease) {
        lease.checkValid();
        return (CompletionStage<@Nullable Object>) task.apply(lease);
    }
}
