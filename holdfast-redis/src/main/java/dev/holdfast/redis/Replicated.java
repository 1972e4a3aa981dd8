package dev.holdfast.redis;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.NotSentException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of a grant or a renewal that too few replicas confirmed. */
final class Replicated {
    private static final Logger log = LoggerFactory.getLogger(Replicated.class);

    private final AtomicBoolean failing = new AtomicBoolean();

    /** Takes such a grant back. Once that is done the request has left nothing behind, and its caller can be told. */
    <T> CompletableFuture<T> grant(CompletableFuture<T> attempt, Supplier<CompletableFuture<?>> undo) {
        return attempt.exceptionallyCompose(failure -> {
            if (!(failure instanceof Confirmations.TooFew)) {
                return CompletableFuture.failedFuture(failure);
            }
            return undo.get().handle((undone, undoFailed) -> {
                throw undoFailed == null
                        ? new NotSentException(failure.getMessage() + " The grant was undone.", null)
                        : new StoreUnavailableException(String.valueOf(failure.getMessage()), undoFailed);
            });
        });
    }

    /** A holder hears only that its lease ran out, so the log must say why. */
    CompletableFuture<Boolean> renewal(CompletableFuture<Boolean> attempt) {
        return attempt.handle((held, failure) -> {
            if (failure == null) {
                if (held) {
                    failing.set(false);
                }
                return held;
            }
            if (!(failure instanceof Confirmations.TooFew)) {
                throw new CompletionException(failure);
            }
            if (!failing.getAndSet(true)) {
                log.warn("Renewals do not count, and leases will run out: {}", failure.getMessage());
            }
            throw new StoreUnavailableException(String.valueOf(failure.getMessage()));
        });
    }
}
