package dev.holdfast.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** What {@link CompletableFuture} lacks. */
final class Futures {

    private Futures() {}

    static CompletableFuture<Void> all(Stream<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Blocks for a result whatever the interrupt status, and throws a failure as the caller's own. */
    static <T> T resultOf(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException error ? asOwn(error) : e;
        }
    }

    /** Returns an error that was made on another thread, whose stack would tell the caller nothing. */
    static RuntimeException asOwn(RuntimeException error) {
        error.fillInStackTrace();
        return error;
    }
}
