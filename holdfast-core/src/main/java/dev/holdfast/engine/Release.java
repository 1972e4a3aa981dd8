package dev.holdfast.engine;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a grant or a place out of the store, trying until the store confirms or it would have lapsed anyway. */
final class Release {
    private static final Logger log = LoggerFactory.getLogger(Release.class);

    private static final int QUICK_RETRIES = 16;
    private static final long SLOW_RETRY = 1000 * Terms.MILLI;

    private final Gate gate;
    private final String id;
    private final long lapsesBy;

    private int failures;
    private @Nullable CompletableFuture<Boolean> holder;
    private long holderDeadline;
    private Scheduler.@Nullable Timer holderTimer;

    Release(Gate gate, String id, long lapsesBy) {
        this.gate = gate;
        this.id = id;
        this.lapsesBy = lapsesBy;
    }

    void send() {
        gate.await(gate.engine.store.release(gate.name, id), this::answered, this::failed);
    }

    /**
     * Tells the holder whether its lease lasted until now, as far as is known within a short wait. Only a first answer
     * before the deadline can show that it did not: later, a repeat or plain expiry explains a missing grant.
     */
    void report(CompletableFuture<Boolean> intact, long deadline) {
        holder = intact;
        holderDeadline = deadline;
        // A round time, because timers that fall together are cheaper.
        long limit = (gate.scheduler().now() + Engine.ANSWER_WAIT) / Terms.MILLI * Terms.MILLI;
        holderTimer = gate.scheduler().at(limit, () -> intact.complete(true));
    }

    private void answered(boolean wasHeld) {
        gate.engine.releasesConfirmed.increment();
        gate.releaseEnded();
        tellHolder(wasHeld || failures > 0 || gate.scheduler().now() >= holderDeadline);
    }

    private void failed(Throwable failure) {
        long retryAt = gate.scheduler().now() + (failures < QUICK_RETRIES ? Engine.backOff(failures) : SLOW_RETRY);
        failures++;
        if (retryAt < lapsesBy && !(failure instanceof ConfigurationException)) {
            gate.at(retryAt, this::send);
            if (failures > 1 || failure instanceof NotSentException) {
                tellHolder(true);
            }
        } else {
            log.debug("Lock {} could not be released and is left to lapse", Text.quote(gate.name), failure);
            gate.releaseEnded();
            tellHolder(true);
        }
    }

    private void tellHolder(boolean intact) {
        if (holder != null && holderTimer != null) {
            holderTimer.cancel();
            holder.complete(intact);
        }
    }
}
