package dev.holdfast.zookeeper.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call that is started only if it is not under way already. */
public final class SingleFlight<T> {
    private final Supplier<CompletableFuture<T>> call;
    private @Nullable CompletableFuture<T> latest;

    public SingleFlight(Supplier<CompletableFuture<T>> call) {
        this.call = call;
    }

    public synchronized CompletableFuture<T> get() {
        if (latest == null || latest.isDone()) {
            latest = call.get();
        }
        return latest;
    }
}
