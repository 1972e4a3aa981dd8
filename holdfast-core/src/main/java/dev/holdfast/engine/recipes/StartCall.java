package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.MultiStepCall;
import dev.holdfast.engine.lease.AsyncBody;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Limits;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call's attempt to become the runner of a task, and the ways to run the task if it wins. */
abstract class StartCall extends MultiStepCall<StartCall.Result> {
    final boolean timed;

    /** The thread that a loss interrupts. */
    final @Nullable Thread owner;

    private volatile @Nullable RecordedRun won;

    /** With no {@code wait}, the call waits for no run, but has no time limit either. */
    StartCall(Acquirer acquirer, @Nullable Duration wait, @Nullable Thread caller) {
        super(acquirer, wait == null ? 0 : Limits.waitNanos(wait));
        timed = wait != null;
        owner = acquirer.settings().interruptOnLoss() ? caller : null;
    }

    final <E extends Exception> Outcome runUninterruptibly(Leasable.Action<E> task) throws E {
        Limits.present("The task", task);
        try {
            return awaitUninterruptibly().follow(task);
        } catch (VirtualMachineError e) {
            abandon(e);
            throw e;
        }
    }

    final <E extends Exception> Outcome run(Leasable.Action<E> task) throws E, InterruptedException {
        Limits.present("The task", task);
        try {
            return await().follow(task);
        } catch (VirtualMachineError e) {
            abandon(e);
            throw e;
        }
    }

    /** Leaves the task to the caller. */
    final Start awaitStart() throws InterruptedException {
        try {
            Result result = await();
            return new Start(result.outcome, result.run);
        } catch (VirtualMachineError e) {
            abandon(e);
            throw e;
        }
    }

    final CompletableFuture<Outcome> runAsync(Function<? super Lease, ? extends CompletionStage<?>> task) {
        Limits.present("The task", task);
        CompletableFuture<Outcome> result = new CompletableFuture<>();
        CompletableFuture<@Nullable Object> ran = new CompletableFuture<>();
        AsyncBody<@Nullable Object> body = new AsyncBody<>(
                context.retries, lease -> runTask(task, lease, result), ran, success -> wonRun().taskEnded(success));
        context.retries.whenDone(ran, (value, failure) -> {
            boolean unused = failure == null ? result.complete(Outcome.RAN) : result.completeExceptionally(failure);
        });
        async(result, start -> {
            if (start.run == null) {
                result.complete(start.outcome);
            } else {
                body.run(start.run.lease());
            }
        });
        return result;
    }

    /** Takes the next step with the name's mark. */
    final void withMark(Consumer<Optional<Mark>> next) {
        then(Marks.read(context, first.name()), next);
    }

    final void startRun(RecordedRun run) {
        won = run;
        succeed(new Result(Outcome.RAN, run));
    }

    final void end(Outcome outcome) {
        letGoAndThen(() -> succeedWithoutRun(outcome));
    }

    final void succeedWithoutRun(Outcome outcome) {
        var unused = letGo();
        succeed(new Result(outcome, null));
    }

    private RecordedRun wonRun() {
        return Objects.requireNonNull(won);
    }

    /** Nothing follows the task's start here, because an error in that would release the lock under the running task. */
    @SuppressWarnings("unchecked") // Its value is never read.
    private CompletionStage<@Nullable Object> runTask(
            Function<? super Lease, ? extends CompletionStage<?>> task, Lease lease, CompletableFuture<?> result) {
        if (result.isDone() && !wonRun().isOwed()) {
            throw new CancellationException();
        }
        lease.checkValid();
        return (CompletionStage<@Nullable Object>) task.apply(lease);
    }

    /** How a call ended. */
    record Result(Outcome outcome, @Nullable RecordedRun run) {
        <E extends Exception> Outcome follow(Leasable.Action<E> task) throws E {
            if (run != null) {
                run.perform(task);
            }
            return outcome;
        }
    }
}
