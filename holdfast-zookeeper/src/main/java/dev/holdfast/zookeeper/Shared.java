package dev.holdfast.zookeeper;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call that is started only if it is not under way already. */
final class Shared<T> {
    private final Supplier<CompletableFuture<T>> call;
    private @Nullable CompletableFuture<T> latest;

    Shared(Supplier<CompletableFuture<T>> call) {
        this.call = call;
    }

    synchronized CompletableFuture<T> get() {
        if (latest == null || latest.isDone()) {
            latest = call.get();
        }
        return latest;
    }
}
