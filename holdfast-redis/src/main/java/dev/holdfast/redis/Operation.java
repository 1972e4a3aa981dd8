package dev.holdfast.redis;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One operation of {@code locks.lua}: what to send, and how to read its reply.
 *
 * @param leaseMillis the lease that depends on a prompt answer, or {@link #NO_LEASE}
 */
record Operation<T>(
        Words keys, Words arguments, long leaseMillis, Function<Object, T> decoder, CompletableFuture<T> result) {
    static final long NO_LEASE = Long.MAX_VALUE;

    Operation(Words keys, Words arguments, Function<Object, T> decoder) {
        this(keys, arguments, NO_LEASE, decoder);
    }

    Operation(Words keys, Words arguments, long leaseMillis, Function<Object, T> decoder) {
        this(keys, arguments, leaseMillis, decoder, new CompletableFuture<>());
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
