package dev.holdfast.engine.lease;

import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The conditions of a lease, with times in nanoseconds.
 *
 * @param interval how often the watchdog looks at the owner, and renews the lease or checks that the store still has it
 * @param maxHold {@link Scheduler#NEVER} for no limit
 * @param beside the write grant that a downgrading reader joins
 */
public record LeaseSettings(
        long lease,
        long interval,
        boolean renewed,
        long maxHold,
        boolean interruptOnLoss,
        @Nullable String ownerId,
        Share share,
        boolean fair,
        @Nullable String beside) {

    /** Returns these settings, which are a client's, as changed by the options of one lock. */
    public LeaseSettings with(LockOptions options) {
        if (options.equals(LockOptions.defaults())) {
            return this;
        }
        long newLease = options.leaseTime().map(Duration::toNanos).orElse(lease);
        long fraction = Math.max((long) ((double) interval / lease * newLease), Limits.MIN_INTERVAL.toNanos());
        return new LeaseSettings(
                newLease,
                options.isFixedLease() ? interval : fraction,
                !options.isFixedLease(),
                options.maxHoldTime().map(Duration::toNanos).orElse(maxHold),
                options.isInterruptOnLoss(),
                ownerId,
                share,
                options.isFair(),
                beside);
    }

    public LeaseSettings fixed(Duration time) {
        return new LeaseSettings(
                time.toNanos(), interval, false, maxHold, interruptOnLoss, ownerId, share, fair, beside);
    }

    public LeaseSettings ownedBy(String id) {
        return new LeaseSettings(lease, interval, renewed, maxHold, interruptOnLoss, id, share, fair, beside);
    }

    public LeaseSettings withoutMaxHold() {
        return new LeaseSettings(
                lease, interval, renewed, Scheduler.NEVER, interruptOnLoss, ownerId, share, fair, beside);
    }

    public LeaseSettings sharing(Share part) {
        return new LeaseSettings(lease, interval, renewed, maxHold, interruptOnLoss, ownerId, part, fair, beside);
    }

    public LeaseSettings joining(String grantId) {
        return new LeaseSettings(lease, interval, renewed, maxHold, interruptOnLoss, ownerId, share, fair, grantId);
    }

    /** Tells whether a call queues in the store by itself, and not behind its client's other calls. */
    public boolean needsOwnPlace() {
        return fair || share.mode() != LockMode.EXCLUSIVE;
    }

    /** Returns when the next renewal is due: up to 0.5% early, so that neighbours fall together and share a call. */
    long renewalAfter(long sentAt) {
        long due = sentAt + interval;
        return due - due % (interval / 200);
    }

    /** A fixed lease must start afresh, and the store must know which owner id holds. */
    public boolean allowsHandOff() {
        return renewed && ownerId == null && !needsOwnPlace();
    }

    /**
     * Returns until when a client may count on a grant that it asked at {@code sentAt} to last for {@code length}. The
     * margin is 1% for clocks that drift, and up to 100 ms in which to tell the holder.
     */
    public static long deadline(long sentAt, long length) {
        return sentAt + length - length / 100 - Math.min(length / 10, 100 * Scheduler.MILLI);
    }

    /** Rounds up, because the store must keep a grant no shorter than the client counts on. */
    public static long millis(long nanos) {
        return (nanos + Scheduler.MILLI - 1) / Scheduler.MILLI;
    }
}
