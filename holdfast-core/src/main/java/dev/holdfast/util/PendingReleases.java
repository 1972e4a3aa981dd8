package dev.holdfast.util;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The releases that await an answer. An acquisition that overtook one would find a free lock busy. */
public final class PendingReleases {
    private final Map<String, CompletableFuture<?>> byName = new ConcurrentHashMap<>();

    public void add(String name, CompletableFuture<?> release) {
        CompletableFuture<?> all =
                byName.merge(name, release, (earlier, next) -> CompletableFuture.allOf(earlier, next));
        var unused = all.whenComplete((answer, failure) -> byName.remove(name, all));
    }

    /** Returns what completes once the name's releases so far have been answered or have failed, if there are any. */
    public @Nullable CompletableFuture<?> of(String name) {
        return byName.get(name);
    }

    /** Sends a request once the name's releases so far have been answered, or have failed. */
    public <T> CompletableFuture<T> after(String name, Supplier<CompletableFuture<T>> request) {
        CompletableFuture<?> pending = of(name);
        return pending == null
                ? request.get()
                : pending.handle((answer, failure) -> name).thenCompose(ended -> request.get());
    }
}
