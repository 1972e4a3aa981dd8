package dev.holdfast.zookeeper.client;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Lets all who ask about a path share the call that is under way for it. */
public final class SingleFlight<T> {
    private final Map<String, CompletableFuture<T>> underWay = new ConcurrentHashMap<>();

    /** Returns the unanswered call for this path, or has {@code start} make one that completes the given future. */
    public CompletableFuture<T> get(String path, Consumer<CompletableFuture<T>> start) {
        CompletableFuture<T> fresh = new CompletableFuture<>();
        CompletableFuture<T> reply = underWay.merge(path, fresh, (earlier, same) -> earlier.isDone() ? fresh : earlier);
        if (reply == fresh) {
            try {
                var unused = fresh.whenComplete((value, failure) -> underWay.remove(path, fresh));
                start.accept(fresh);
            } catch (RuntimeException | Error e) {
                fresh.completeExceptionally(e);
            }
        }
        return reply;
    }
}
