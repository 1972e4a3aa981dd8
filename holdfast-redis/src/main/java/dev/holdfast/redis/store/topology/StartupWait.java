package dev.holdfast.redis.store.topology;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldfastException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** How a client waits while it starts. It asks several servers at once, so that a dead one costs no time. */
public final class StartupWait {

    private StartupWait() {}

    /** Blocks for the first success. If there is none, it throws the failure that the user can do most about. */
    public static <T> T first(List<CompletableFuture<T>> attempts) {
        CompletableFuture<T> winner = new CompletableFuture<>();
        CompletableFuture<?>[] entered = attempts.stream()
                .map(attempt -> attempt.thenAccept(winner::complete))
                .toArray(CompletableFuture<?>[]::new);
        var unused = CompletableFuture.allOf(entered).whenComplete((none, failure) -> {
            if (!winner.isDone()) {
                winner.completeExceptionally(mostInformative(attempts));
            }
        });
        return join(winner);
    }

    /** Blocks for a result, and throws a failure as it is. */
    static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw explain(e);
        }
    }

    private static <T> Throwable mostInformative(List<CompletableFuture<T>> failed) {
        List<RuntimeException> failures = failed.stream()
                .map(attempt ->
                        attempt.handle((none, failure) -> explain(failure)).join())
                .toList();
        RuntimeException chosen = failures.stream()
                .filter(ConfigurationException.class::isInstance)
                .findFirst()
                .orElse(failures.get(0));
        failures.stream().filter(other -> other != chosen).forEach(chosen::addSuppressed);
        return chosen;
    }

    /** To a client that is starting, a refused password is no passing state. */
    private static RuntimeException explain(Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        if (cause instanceof NotSentException && cause.getSuppressed().length > 0) {
            cause = cause.getSuppressed()[0];
        }
        return cause instanceof HoldfastException explained
                ? explained
                : new StoreUnavailableException(String.valueOf(cause.getMessage()), cause);
    }
}
