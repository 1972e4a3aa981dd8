package dev.holdfast.engine.lease;

import static java.util.Objects.requireNonNull;

import dev.holdfast.Lease;
import dev.holdfast.util.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Try-with-resources for a body that returns a stage: acquire, run, release, and only then report. */
public final class AsyncBody<T extends @Nullable Object> {
    private final Function<? super Lease, ? extends CompletionStage<T>> body;
    private final CompletableFuture<T> result = new CompletableFuture<>();

    public AsyncBody(Function<? super Lease, ? extends CompletionStage<T>> body) {
        this.body = body;
    }

    public CompletableFuture<T> start(CompletableFuture<Lease> acquisition) {
        var unusedWithdrawal = result.whenComplete((value, failure) -> acquisition.cancel(false));
        var unusedRun = acquisition.whenComplete((lease, failure) -> {
            if (failure == null) {
                run(lease);
            } else {
                result.completeExceptionally(failure);
            }
        });
        return result;
    }

    private void run(Lease lease) {
        if (result.isDone()) {
            finish(lease, null, null);
            return;
        }
        try {
            requireNonNull(body.apply(lease), "The body returned null instead of a stage")
                    .whenComplete((value, failure) -> finish(lease, value, failure));
        } catch (Throwable e) {
            // Other JVM languages throw checked exceptions undeclared.
            finish(lease, null, e);
        }
    }

    private void finish(Lease lease, @Nullable T value, @Nullable Throwable bodyFailure) {
        var unused = lease.closeAsync().whenComplete((nothing, loss) -> {
            if (bodyFailure != null) {
                Throwable primary = Futures.unwrap(bodyFailure);
                if (loss != null) {
                    primary.addSuppressed(loss);
                }
                result.completeExceptionally(primary);
            } else if (loss != null) {
                result.completeExceptionally(loss);
            } else {
                result.complete(value);
            }
        });
    }
}
