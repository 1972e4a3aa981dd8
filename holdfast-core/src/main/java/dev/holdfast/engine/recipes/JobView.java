package dev.holdfast.engine.recipes;

import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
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
        return callFor(tick, null, Thread.currentThread()).runUninterruptibly(task);
    }

    @Override
    public <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException {
        return callFor(tick, Limits.present("The wait", wait), Thread.currentThread())
                .run(task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Function<? super Lease, ? extends CompletionStage<?>> task) {
        return callFor(tick, null, null).runAsync(task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task) {
        return callFor(tick, Limits.present("The wait", wait), null).runAsync(task);
    }

    @Override
    public EngineAccess.Start start(Instant tick) throws InterruptedException {
        return callFor(tick, null, Thread.currentThread()).awaitStart();
    }

    @Override
    public void recordLateSuccess(Instant tick) {
        JobRecords.recordLateSuccess(acquirer, tick.toEpochMilli());
    }

    @Override
    public String toString() {
        return "Job[" + Text.quote(name()) + "]";
    }

    private StartCall callFor(Instant tick, @Nullable Duration wait, @Nullable Thread caller) {
        return new JobStartCall(acquirer, Limits.tickMillis(tick), memoryMillis, wait, caller);
    }
}
