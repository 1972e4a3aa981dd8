package dev.holdfast.engine;

import static java.util.Objects.requireNonNull;

import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.TickClaim.Verdict;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The view of a name as a job. Each call makes a {@link TickClaim}, and runs the task if that wins. It is public for the
 * Spring starter, which calls {@link #claim}.
 */
public final class OncePerTick implements Job {
    private static final Duration DEFAULT_MEMORY = Duration.ofDays(7);

    private final Acquirer acquirer;
    private final long memoryMillis;

    OncePerTick(Acquirer acquirer) {
        this(acquirer, DEFAULT_MEMORY);
    }

    private OncePerTick(Acquirer acquirer, Duration memory) {
        this.acquirer = acquirer;
        memoryMillis = Limits.jobMemory(memory).toMillis();
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Job rememberingFor(Duration time) {
        return new OncePerTick(acquirer, time);
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Leasable.Action<E> task) throws E {
        Limits.present("The task", task);
        return follow(claimOf(tick, null, Thread.currentThread()).awaitUninterruptibly(), task);
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        return follow(claimOf(tick, wait, Thread.currentThread()).await(), task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        return claimOf(tick, null, null).async((verdict, result) -> followAsync(verdict, task, result));
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        Limits.present("The wait", wait);
        return claimOf(tick, wait, null).async((verdict, result) -> followAsync(verdict, task, result));
    }

    /** Starts a run as the untimed forms do, and returns its lease, whose closing ends it. Empty means skipped. */
    public Optional<Lease> claim(Instant tick) throws InterruptedException {
        return Optional.ofNullable(
                claimOf(tick, null, Thread.currentThread()).await().lease());
    }

    @Override
    public String toString() {
        return "Job[" + Text.quote(name()) + "]";
    }

    private TickClaim claimOf(Instant tick, @Nullable Duration wait, @Nullable Thread caller) {
        return new TickClaim(acquirer, Limits.tickMillis(tick), memoryMillis, wait, caller);
    }

    private static <E extends Exception> Outcome follow(Verdict verdict, Leasable.Action<E> task) throws E {
        Lease won = verdict.lease();
        if (won != null) {
            try (won) {
                won.checkValid();
                task.run(won);
            }
        }
        return verdict.outcome();
    }

    /** The tick is used up, so the task runs even if {@code result} has just been cancelled. */
    private static void followAsync(
            Verdict verdict,
            Function<? super Lease, ? extends CompletionStage<?>> task,
            CompletableFuture<Outcome> result) {
        Lease won = verdict.lease();
        if (won == null) {
            result.complete(verdict.outcome());
            return;
        }
        AsyncCall<Outcome> call = new AsyncCall<>(lease -> {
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
