package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.Once;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The view of a name as a guard against duplicates. */
public final class OnceView implements Once, EngineAccess.ForOnce {
    private static final long DEFAULT_MEMORY_MILLIS = 24 * 3_600_000L;

    private final Acquirer acquirer;
    private final long memoryMillis;

    public OnceView(Acquirer acquirer) {
        this(acquirer, DEFAULT_MEMORY_MILLIS);
    }

    private OnceView(Acquirer acquirer, long memoryMillis) {
        this.acquirer = acquirer;
        this.memoryMillis = memoryMillis;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public Once rememberingFor(Duration time) {
        return new OnceView(acquirer, Limits.onceMemory(time).toMillis());
    }

    @Override
    public <E extends Exception> Outcome run(Leasable.Action<E> task) throws E {
        return callFor(null, Thread.currentThread()).runUninterruptibly(task);
    }

    @Override
    public <E extends Exception> Outcome run(Duration wait, Leasable.Action<E> task) throws E, InterruptedException {
        return callFor(Limits.present("The wait", wait), Thread.currentThread()).run(task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(Function<? super Lease, ? extends CompletionStage<?>> task) {
        return callFor(null, null).runAsync(task);
    }

    @Override
    public CompletableFuture<Outcome> runAsync(
            Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task) {
        return callFor(Limits.present("The wait", wait), null).runAsync(task);
    }

    @Override
    public Start start(Duration wait) throws InterruptedException {
        return callFor(wait, Thread.currentThread()).awaitStart();
    }

    @Override
    public boolean forget() {
        return new MarkChangeCall(acquirer, "forget", mark -> {
                    if (!OnceRun.isOwn(mark)) {
                        throw OnceRun.takenByJob(name());
                    }
                    return Optional.of(Mark.NONE);
                })
                .run();
    }

    @Override
    public String toString() {
        return "Once[" + Text.quote(name()) + "]";
    }

    private StartCall callFor(@Nullable Duration wait, @Nullable Thread caller) {
        return new OnceStartCall(acquirer, memoryMillis, wait, caller);
    }
}
