package dev.holdfast.engine.recipes;

import static java.util.Objects.requireNonNull;

import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.AsyncBody;
import dev.holdfast.engine.recipes.JobStartCall.Result;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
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
        return follow(callFor(tick, null, Thread.currentThread()).awaitUninterruptibly(), task);
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        return follow(callFor(tick, wait, Thread.currentThread()).await(), task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        return callFor(tick, null, null).async((start, result) -> followAsync(start, task, result));
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        return callFor(tick, wait, null).async((start, result) -> followAsync(start, task, result));
    }

    @Override
    public Optional<Lease> start(Instant tick) throws InterruptedException {
        return Optional.ofNullable(
                callFor(tick, null, Thread.currentThread()).await().lease());
    }

    @Override
    public String toString() {
        return "Job[" + Text.quote(name()) + "]";
    }

    private JobStartCall callFor(Instant tick, @Nullable Duration wait, @Nullable Thread caller) {
        return new JobStartCall(acquirer, Limits.tickMillis(tick), memoryMillis, wait, caller);
    }

    private static <E extends Exception> Outcome follow(Result start, Leasable.Action<E> task) throws E {
        Lease won = start.lease();
        if (won != null) {
            try (won) {
                won.checkValid();
                task.run(won);
            }
        }
        return start.outcome();
    }

    /** The tick is used up, so the task runs even if {@code result} has just been cancelled. */
    private static void followAsync(
            Result start,
            Function<? super Lease, ? extends CompletionStage<?>> task,
            CompletableFuture<Outcome> result) {
        Lease won = start.lease();
        if (won == null) {
            result.complete(start.outcome());
            return;
        }
        AsyncBody<Outcome> call = new AsyncBody<>(lease -> {
            lease.checkValid();
            return requireNonNull(task.apply(lease), "The task returned null instead of a stage")
                    .thenApply(value -> Outcome.RAN);
        });
        var unused = call.start(CompletableFuture.completedFuture(won)).whenComplete((outcome, failure) -> {
            if (failure == null) {
                result.complete(outcome);
            } else {
                result.completeExceptionally(failure);
            }
        });
    }
}
