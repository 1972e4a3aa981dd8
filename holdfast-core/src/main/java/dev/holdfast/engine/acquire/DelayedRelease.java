package dev.holdfast.engine.acquire;

import dev.holdfast.engine.lease.Grant;
import dev.holdfast.engine.lease.ReleaseDelay;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A release that leaves the name taken for a while. Its holder counts on that, and so must hear if it is not so. */
final class DelayedRelease extends StoreRelease {
    private final Grant grant;
    private final ReleaseDelay delay;

    DelayedRelease(LocalLock lock, Grant grant, ReleaseDelay delay) {
        super(lock, grant.id(), grant.lapsesBy(), null);
        this.grant = grant;
        this.delay = delay;
    }

    @Override
    CompletableFuture<Boolean> ask() {
        return timeLeft() > 0 ? lock.context.store.releaseAfter(grant.watchdog.renewalFor(timeLeft())) : super.ask();
    }

    @Override
    long holderWait() {
        return StoreQueries.LIMIT;
    }

    @Override
    boolean isWorthWaitingAfter(Throwable failure) {
        return !(failure instanceof NotSentException);
    }

    /** A repeat finds the grant again, so only the end of its time explains one that is missing. */
    @Override
    boolean explainsMissingGrant() {
        return timeLeft() <= 0;
    }

    @Override
    void unconfirmed(@Nullable Throwable cause) {
        if (timeLeft() > 0) {
            delay.failure = Errors.storeFailure("keep lock " + Text.quote(lock.name) + " taken", cause);
        }
    }

    private long timeLeft() {
        return delay.until - lock.scheduler().now();
    }
}
