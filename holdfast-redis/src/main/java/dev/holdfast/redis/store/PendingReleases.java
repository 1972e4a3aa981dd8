package dev.holdfast.redis.store;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The releases that await an answer. Where replicas must confirm, an acquisition has another connection, and could
 * overtake the release before it and find a free lock busy.
 */
final class PendingReleases {
    private final Map<String, CompletableFuture<?>> byName = new ConcurrentHashMap<>();

    void add(String name, CompletableFuture<?> release) {
        CompletableFuture<?> all =
                byName.merge(name, release, (earlier, next) -> CompletableFuture.allOf(earlier, next));
        var unused = all.whenComplete((answer, failure) -> byName.remove(name, all));
    }

    /** Sends a request once the name's releases so far have been answered, or have failed. */
    <T> CompletableFuture<T> after(String name, Supplier<CompletableFuture<T>> request) {
        CompletableFuture<?> pending = byName.get(name);
        return pending == null
                ? request.get()
                : pending.handle((answer, failure) -> name).thenCompose(ended -> request.get());
    }
}
