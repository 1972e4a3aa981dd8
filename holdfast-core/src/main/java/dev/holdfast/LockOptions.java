package dev.holdfast;

import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one lock, where they differ from the client's. It is immutable: each {@code with…} method returns a
 * copy, or throws {@link IllegalArgumentException} for a value out of range. Options with the same values are equal.
 */
public final class LockOptions {
    private static final LockOptions DEFAULTS = new LockOptions(null, false, null, false, false);

    private final @Nullable Duration leaseTime;
    private final boolean fixedLease;
    private final @Nullable Duration maxHoldTime;
    private final boolean interruptOnLoss;
    private final boolean fair;

    private LockOptions(
            @Nullable Duration leaseTime,
            boolean fixedLease,
            @Nullable Duration maxHoldTime,
            boolean interruptOnLoss,
            boolean fair) {
        this.leaseTime = leaseTime;
        this.fixedLease = fixedLease;
        this.maxHoldTime = maxHoldTime;
        this.interruptOnLoss = interruptOnLoss;
        this.fair = fair;
    }

    /** Returns the options that leave everything to the client. */
    public static LockOptions defaults() {
        return DEFAULTS;
    }

    /** Asks for a renewed lease of this length, 500 ms to 365 days, in place of any set before. */
    public LockOptions withLeaseTime(Duration leaseTime) {
        return new LockOptions(Limits.renewedLease(leaseTime), false, maxHoldTime, interruptOnLoss, fair);
    }

    /** Asks for a lease that is never renewed, 50 ms to 365 days, in place of any set before. */
    public LockOptions withFixedLease(Duration leaseTime) {
        return new LockOptions(Limits.fixedLease(leaseTime), true, maxHoldTime, interruptOnLoss, fair);
    }

    /** Ends a lease that has been held for this long, 50 ms to 100 years, so that a stuck holder lets others in. */
    public LockOptions withMaxHoldTime(Duration maxHoldTime) {
        return new LockOptions(leaseTime, fixedLease, Limits.maxHold(maxHoldTime), interruptOnLoss, fair);
    }

    /**
     * Sets whether a loss interrupts the thread that took the lease. A lease taken asynchronously has none. The
     * interrupt comes as a listener would be called, and never after the lease has been released.
     */
    public LockOptions withInterruptOnLoss(boolean interruptOnLoss) {
        return new LockOptions(leaseTime, fixedLease, maxHoldTime, interruptOnLoss, fair);
    }

    /**
     * Sets whether each call takes its own place in the store's queue, so that fair calls of all clients are served in
     * strict order of arrival. Readers, permits and candidates always are.
     */
    public LockOptions withFairness(boolean fair) {
        return new LockOptions(leaseTime, fixedLease, maxHoldTime, interruptOnLoss, fair);
    }

    /** Returns the length of the lease, or empty for the client's. */
    public Optional<Duration> leaseTime() {
        return Optional.ofNullable(leaseTime);
    }

    /** Tells whether renewal is off. */
    public boolean isFixedLease() {
        return fixedLease;
    }

    /** Returns the maximum hold time, or empty for the client's. */
    public Optional<Duration> maxHoldTime() {
        return Optional.ofNullable(maxHoldTime);
    }

    /** Tells whether a loss interrupts the thread that took the lease. */
    public boolean isInterruptOnLoss() {
        return interruptOnLoss;
    }

    /** Tells whether calls are served in strict order of arrival. */
    public boolean isFair() {
        return fair;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LockOptions options
                && Objects.equals(leaseTime, options.leaseTime)
                && fixedLease == options.fixedLease
                && Objects.equals(maxHoldTime, options.maxHoldTime)
                && interruptOnLoss == options.interruptOnLoss
                && fair == options.fair;
    }

    @Override
    public int hashCode() {
        return Objects.hash(leaseTime, fixedLease, maxHoldTime, interruptOnLoss, fair);
    }

    /** Lists what differs from the defaults. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "LockOptions[", "]");
        if (leaseTime != null) {
            text.add((fixedLease ? "fixed lease " : "lease time ") + Text.of(leaseTime));
        }
        if (maxHoldTime != null) {
            text.add("max hold time " + Text.of(maxHoldTime));
        }
        if (interruptOnLoss) {
            text.add("interrupt on loss");
        }
        if (fair) {
            text.add("fair");
        }
        return text.toString();
    }
}
