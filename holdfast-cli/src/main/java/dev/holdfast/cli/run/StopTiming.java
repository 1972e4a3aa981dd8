package dev.holdfast.cli.run;

import dev.holdfast.util.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a command is stopped. Both signals are counted back from the end of the lease, so they come as late as is safe
 * and an outage that ends before then costs nothing.
 *
 * @param grace the time from TERM to KILL
 */
public record StopTiming(Duration lease, Duration grace) {
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** Checks the options, and fills in the grace if none was given. */
    public static StopTiming of(Duration lease, @Nullable Duration grace) {
        if (lease.compareTo(SECOND) < 0) {
            throw new IllegalArgumentException("A lease of " + Text.of(lease)
                    + " leaves no time to stop the command. Give --lease-time 1s or more.");
        }
        if (grace != null && grace.compareTo(lease.dividedBy(4)) > 0) {
            throw new IllegalArgumentException("A grace of " + Text.of(grace) + " leaves no time to renew a lease of "
                    + Text.of(lease) + ". Make --lease-time at least four times --grace.");
        }
        return new StopTiming(lease, grace == null ? lease.dividedBy(6) : grace);
    }

    /** Returns half the library's interval, which wins back the part of the lease that the grace takes. */
    public Duration renewalInterval() {
        return lease.dividedBy(6);
    }

    /** Tells whether a lease with this much left has had less than a full renewal. */
    boolean isShort(Duration remaining) {
        return remaining.compareTo(lease.minus(renewalInterval())) < 0;
    }

    /** Fits the timing to a store that vouches for less than the lease, as ZooKeeper does beyond its session. */
    StopTiming within(Duration assured) {
        return isShort(assured) ? new StopTiming(assured, min(grace, assured.dividedBy(4))) : this;
    }

    /** Returns how long KILL can wait, given what is left of the lease. The margin is for the processes to die in. */
    Duration untilKill(Duration remaining) {
        return remaining.minus(min(lease.dividedBy(10), SECOND));
    }

    Duration untilTerm(Duration remaining) {
        return untilKill(remaining).minus(grace);
    }

    /** Returns the grace when the lease was taken away, so that the next holder may be at work already. */
    Duration graceAfterLoss() {
        return min(grace, SECOND);
    }

    static Duration min(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }
}
