package dev.holdfast.bench.result;

import java.time.Duration;
import java.util.OptionalInt;

/**
 * Many locks, held for three leases.
 *
 * @param renewalMicros the CPU time of the client and Redis while the locks were held, for each renewal that was due
 * @param lapsed how many Redis no longer had at the end
 * @param invalid how many the library itself called lost, if it can tell without asking Redis
 */
public record HoldResult(
        int locks,
        Duration lease,
        double takeSeconds,
        double renewalMicros,
        double bytesPerLock,
        int lapsed,
        OptionalInt invalid) {

    public static final int LOCKS = 100_000;
    public static final int SCALE_FACTOR = 10;
    public static final Duration SHORT_LEASE = Duration.ofSeconds(6);
    public static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);

    /** Returns how many were lost, by the worse of the two accounts. */
    public int lost() {
        return Math.max(lapsed, invalid.orElse(0));
    }

    public double microsPerLock() {
        return takeSeconds * 1e6 / locks;
    }

    public static HoldResult from(KeyValueLine line) {
        return new HoldResult(
                line.integer("locks"),
                line.duration("lease"),
                line.number("take_s"),
                line.number("renewal_us"),
                line.number("bytes_per_lock"),
                line.integer("lapsed"),
                line.has("invalid") ? OptionalInt.of(line.integer("invalid")) : OptionalInt.empty());
    }

    public KeyValueLine toLine() {
        KeyValueLine line = new KeyValueLine("holding")
                .with("locks", locks)
                .with("lease", lease)
                .with("take_s", takeSeconds)
                .with("renewal_us", renewalMicros)
                .with("bytes_per_lock", bytesPerLock)
                .with("lapsed", lapsed);
        invalid.ifPresent(count -> line.with("invalid", count));
        return line;
    }
}
