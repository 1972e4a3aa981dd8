package dev.holdfast.redis;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One operation of {@code locks.lua}: what to send, and how to read its reply. */
record Operation<T>(
        List<String> keys, List<String> arguments, Function<Object, T> decoder, CompletableFuture<T> result) {

    Operation(List<String> keys, List<String> arguments, Function<Object, T> decoder) {
        this(keys, arguments, decoder, new CompletableFuture<>());
    }

    void complete(Object reply) {
        try {
            result.complete(decoder.apply(reply));
        } catch (RuntimeException unreadable) {
            fail(unreadable);
        }
    }

    void fail(Throwable failure) {
        result.completeExceptionally(failure);
    }
}
