package dev.holdfast.torture.history;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;

/** A stretch of time. */
public record TimeSpan(long start, long end) {
    /** A millisecond. */
    public static final long MILLI = 1_000_000;
    /** A second. */
    public static final long SECOND = 1000 * MILLI;

    /** Returns how long it lasts. */
    public long length() {
        return end - start;
    }

    /** Tells whether the two have a moment in common. */
    public boolean meets(TimeSpan other) {
        return start <= other.end && other.start <= end;
    }

    /** Returns it as a range, which is empty if it ends before it starts. */
    public Range<Long> range() {
        return Range.closedOpen(start, Math.max(start, end));
    }

    /** Returns how much of it lies within these times. */
    public long within(RangeSet<Long> times) {
        return times.subRangeSet(range()).asRanges().stream()
                .mapToLong(part -> part.upperEndpoint() - part.lowerEndpoint())
                .sum();
    }
}
