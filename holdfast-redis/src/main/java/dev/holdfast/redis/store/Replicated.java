package dev.holdfast.redis.store;

import dev.holdfast.StoreUnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of a grant or a renewal that too few replicas confirmed. */
final class Replicated {
    private static final Logger log = LoggerFactory.getLogger(Replicated.class);

    private final AtomicBoolean failing = new AtomicBoolean();

    /**
     * Leaves such a grant in doubt, for the engine to repeat or withdraw. A release from here could be held up on its
     * way, and then remove the grant after a repeat under the same id had been confirmed.
     */
    <T> CompletableFuture<T> grant(CompletableFuture<T> attempt) {
        return attempt.exceptionallyCompose(failure -> {
            Throwable cause = Failures.unwrap(failure);
            return CompletableFuture.failedFuture(
                    cause instanceof Confirmations.TooFew
                            ? new StoreUnavailableException(String.valueOf(cause.getMessage()))
                            : cause);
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
