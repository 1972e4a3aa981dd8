package dev.holdfast.spring.internal.lease;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The run of a job or of a {@code Once}, as a lease: closing the lease ends the run. */
abstract class RunRequest {
    private volatile EngineAccess.@Nullable Run started;
    private volatile boolean succeeded;

    /** Starts the run on this thread. Null means that the application has wrapped it, which leaves only the other way. */
    abstract @Nullable Start start() throws InterruptedException;

    abstract CompletableFuture<Outcome> runAsync(Function<Lease, CompletionStage<?>> task);

    /** Returns what to throw for a call that does not run. */
    abstract RuntimeException refusal(Outcome outcome);

    /** Must be called before the lease is closed. */
    final void taskEnded(boolean success) {
        succeeded = success;
        EngineAccess.Run run = started;
        if (run != null) {
            run.taskEnded(success);
        }
    }

    final Lease acquire() throws InterruptedException {
        Start start = start();
        if (start != null) {
            EngineAccess.Run run = start.run();
            if (run == null) {
                throw refusal(start.outcome());
            }
            started = run;
            return run.lease();
        }
        CompletableFuture<Lease> granted = acquireAsync();
        try {
            return granted.get();
        } catch (InterruptedException e) {
            if (granted.cancel(false)) {
                throw e;
            }
            Thread.currentThread().interrupt();
            return Failures.join(granted);
        } catch (ExecutionException e) {
            return Failures.join(granted);
        }
    }

    final CompletableFuture<Lease> acquireAsync() {
        CompletableFuture<Lease> granted = new CompletableFuture<>();
        CompletableFuture<Void> finished = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Outcome> run = runAsync(lease -> {
            Lease ofRun = new MethodLease(List.of(lease), name -> name, () -> {
                boolean unused =
                        succeeded ? finished.complete(null) : finished.completeExceptionally(new Unsuccessful());
                return released;
            });
            return granted.complete(ofRun) ? finished : CompletableFuture.failedFuture(new Unsuccessful());
        });
        var unusedWithdrawal = granted.whenComplete((lease, failure) -> {
            if (failure != null) {
                run.cancel(false);
            }
        });
        var unusedReport = run.whenComplete((outcome, failure) -> {
            Throwable cause = failure == null ? null : Futures.unwrap(failure);
            Throwable ofRelease = cause instanceof Unsuccessful
                    ? Stream.of(cause.getSuppressed()).findAny().orElse(null)
                    : cause;
            if (ofRelease != null) {
                granted.completeExceptionally(ofRelease);
                released.completeExceptionally(ofRelease);
            } else if (failure != null || outcome == Outcome.RAN) {
                released.complete(null);
            } else {
                granted.completeExceptionally(refusal(outcome));
            }
        });
        return granted;
    }

    /** Tells the engine that the task has failed. The caller gets the method's own failure instead. */
    private static final class Unsuccessful extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Unsuccessful() {
            super(null, null, true, false);
        }
    }
}
