package dev.holdfast.redis.store;

import dev.holdfast.ConfigurationException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Asks several servers at once while a client starts, so that a dead one costs no time. */
final class Race {

    private Race() {}

    /** Blocks for the first success. If there is none, it throws the failure that the user can do most about. */
    static <T> T first(List<CompletableFuture<T>> attempts) {
        CompletableFuture<T> winner = new CompletableFuture<>();
        CompletableFuture<?>[] entered = attempts.stream()
                .map(attempt -> attempt.thenAccept(winner::complete))
                .toArray(CompletableFuture<?>[]::new);
        var unused = CompletableFuture.allOf(entered).whenComplete((none, failure) -> {
            if (!winner.isDone()) {
                winner.completeExceptionally(mostTelling(attempts));
            }
        });
        return join(winner);
    }

    /** Blocks for a result, and throws a failure as it is. */
    static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw Failures.atStart(e);
        }
    }

    private static <T> Throwable mostTelling(List<CompletableFuture<T>> failed) {
        List<RuntimeException> failures = failed.stream()
                .map(attempt -> attempt.handle((none, failure) -> Failures.atStart(failure))
                        .join())
                .toList();
        RuntimeException chosen = failures.stream()
                .filter(ConfigurationException.class::isInstance)
                .findFirst()
                .orElse(failures.get(0));
        failures.stream().filter(other -> other != chosen).forEach(chosen::addSuppressed);
        return chosen;
    }
}
