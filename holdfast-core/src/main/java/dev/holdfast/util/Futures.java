package dev.holdfast.util;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** What {@link CompletableFuture} lacks. */
public final class Futures {

    private Futures() {}

    public static CompletableFuture<Void> all(Stream<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Returns what went wrong, without the wrapper that a future has put around it. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** Blocks for a result whatever the interrupt status, and throws a failure as the caller's own. */
    public static <T> T resultOf(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException error ? asOwn(error) : e;
        }
    }

    /** Returns an error that was made on another thread, whose stack would tell the caller nothing. */
    public static RuntimeException asOwn(RuntimeException error) {
        error.fillInStackTrace();
        return error;
    }
}
