package dev.holdfast.engine.lease;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Retries;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Try-with-resources for a body that returns a stage: run, release, and only then report. */
public final class AsyncBody<T extends @Nullable Object> {
    private final Retries retries;
    private final Function<? super Lease, ? extends CompletionStage<T>> body;
    private final CompletableFuture<T> result;
    private final Consumer<Boolean> onEnd;

    // What has happened so far, so that a step can be repeated.
    private boolean started;
    private @Nullable CompletionStage<T> stage;
    private @Nullable Throwable thrown;
    private @Nullable CompletableFuture<Void> release;
    private @Nullable Throwable releaseError;

    public AsyncBody(
            Retries retries, Function<? super Lease, ? extends CompletionStage<T>> body, CompletableFuture<T> result) {
        this(retries, body, result, succeeded -> {});
    }

    /** {@code onEnd} hears, before the release and perhaps repeatedly, whether the body succeeded. */
    public AsyncBody(
            Retries retries,
            Function<? super Lease, ? extends CompletionStage<T>> body,
            CompletableFuture<T> result,
            Consumer<Boolean> onEnd) {
        this.onEnd = onEnd;
        this.retries = retries;
        this.body = body;
        this.result = result;
    }

    /** Runs the body once the lease is there. Completing the result before that withdraws the acquisition. */
    public void runAfter(CompletableFuture<Lease> acquisition) {
        retries.whenDone(result, () -> acquisition.cancel(false));
        retries.whenDone(acquisition, (lease, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (result.isDone() && !started) {
                finish(lease, null, null);
            } else {
                run(acquisition.join());
            }
        });
    }

    /** Runs the body, and releases the lease when its stage has completed. It is safe to repeat. */
    public void run(Lease lease) {
        if (!started) {
            started = true;
            try {
                stage = body.apply(lease);
            } catch (Throwable e) {
                // Other JVM languages throw checked exceptions undeclared.
                thrown = e;
            }
        }
        if (stage != null) {
            retries.whenDone(stage, (value, failure) -> finish(lease, value, failure));
        } else {
            finish(
                    lease,
                    null,
                    thrown != null ? thrown : new NullPointerException("The body returned null instead of a stage"));
        }
    }

    private void finish(Lease lease, @Nullable T value, @Nullable Throwable bodyFailure) {
        if (release == null) {
            onEnd.accept(bodyFailure == null);
            try {
                release = lease.closeAsync();
            } catch (VirtualMachineError e) {
                // A second close would not tell of a loss, so the caller must not be told that all went well.
                releaseError = e;
                throw e;
            }
        }
        retries.whenDone(release, (nothing, loss) -> report(value, bodyFailure, loss != null ? loss : releaseError));
    }

    private void report(@Nullable T value, @Nullable Throwable bodyFailure, @Nullable Throwable releaseFailure) {
        if (bodyFailure != null) {
            Throwable primary = Futures.unwrap(bodyFailure);
            if (releaseFailure instanceof LeaseLostException) {
                primary.addSuppressed(releaseFailure);
            }
            result.completeExceptionally(primary);
        } else if (releaseFailure != null) {
            result.completeExceptionally(releaseFailure);
        } else {
            result.complete(value);
        }
    }
}
