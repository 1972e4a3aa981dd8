package dev.holdfast.engine.acquire;

import dev.holdfast.ConfigurationException;
import dev.holdfast.engine.lease.Grant;
import dev.holdfast.engine.lease.ReleaseDelay;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a grant or a place out of the store, trying until the store confirms or it would have lapsed anyway. */
sealed class StoreRelease permits DelayedRelease {
    private static final Logger log = LoggerFactory.getLogger(StoreRelease.class);

    private static final int QUICK_RETRIES = 16;
    private static final long SLOW_RETRY = 1000 * Scheduler.MILLI;

    final LocalLock lock;
    private final String id;
    private final long lapsesBy;
    private final @Nullable LateRequest late;

    private int failures;
    private boolean ended;
    private @Nullable CompletableFuture<Boolean> holder;
    private long holderDeadline;
    private Scheduler.@Nullable Timer holderTimer;

    StoreRelease(LocalLock lock, String id, long lapsesBy, @Nullable LateRequest late) {
        this.late = late;
        this.lock = lock;
        this.id = id;
        this.lapsesBy = lapsesBy;
    }

    static StoreRelease of(LocalLock lock, Grant ended) {
        ReleaseDelay delay = ended.hasLease() ? ended.lease().releaseDelay() : null;
        if (delay != null) {
            return new DelayedRelease(lock, ended, delay);
        }
        String id = ended.id();
        LateRequest late =
                ended.hasLateRequest ? new LateRequest(lock.context, lock.name, id, ended.settings.lease()) : null;
        return new StoreRelease(lock, id, ended.lapsesBy(), late);
    }

    void send() {
        lock.await(ask(), this::answered, this::failed);
    }

    /**
     * Tells the holder whether its lease lasted until now, as far as is known within a short wait.
     */
    void report(CompletableFuture<Boolean> intact, long deadline) {
        holder = intact;
        holderDeadline = deadline;
        // A round time, because timers that fall together are cheaper.
        long limit = (lock.scheduler().now() + holderWait()) / Scheduler.MILLI * Scheduler.MILLI;
        holderTimer = lock.scheduler().at(limit, () -> stopWaiting(null));
    }

    /** Sends it although it may have been sent, so that a missing grant proves nothing. */
    void sendAgain() {
        failures++;
        send();
    }

    CompletableFuture<Boolean> ask() {
        return lock.context.store.release(lock.name, id);
    }

    long holderWait() {
        return ClientContext.ANSWER_WAIT;
    }

    boolean isWorthWaitingAfter(Throwable failure) {
        return failures == 1 && !(failure instanceof NotSentException);
    }

    /** Only a first answer before the deadline shows a loss: later, a repeat or plain expiry has removed the grant. */
    boolean explainsMissingGrant() {
        return failures > 0 || lock.scheduler().now() >= holderDeadline;
    }

    /** Hears, on any thread, that the holder goes on without an answer. */
    void unconfirmed(@Nullable Throwable cause) {}

    private void answered(boolean wasHeld) {
        lock.locks.releasesConfirmed.increment();
        end();
        tellHolder(wasHeld || explainsMissingGrant());
    }

    private void failed(Throwable failure) {
        long retryAt =
                lock.scheduler().now() + (failures < QUICK_RETRIES ? StoreQueries.backOff(failures) : SLOW_RETRY);
        failures++;
        if (retryAt < lapsesBy && !(failure instanceof ConfigurationException)) {
            lock.at(retryAt, this::send);
            if (!isWorthWaitingAfter(failure)) {
                stopWaiting(failure);
            }
        } else {
            lock.context.callbacks.log(() ->
                    log.debug("Lock {} could not be released and is left to lapse", Text.quote(lock.name), failure));
            end();
            stopWaiting(failure);
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            lock.releasesUnderWay--;
            if (late != null) {
                // Not earlier: a repeat that overtook this release would make its grant look lost.
                late.releaseAgain();
            }
        }
        lock.advance();
    }

    private void stopWaiting(@Nullable Throwable cause) {
        if (holder != null && !holder.isDone()) {
            unconfirmed(cause);
            tellHolder(true);
        }
    }

    private void tellHolder(boolean intact) {
        if (holderTimer != null) {
            holderTimer.cancel();
        }
        if (holder != null) {
            holder.complete(intact);
        }
    }
}
