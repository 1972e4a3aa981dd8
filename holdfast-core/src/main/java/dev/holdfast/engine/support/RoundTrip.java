package dev.holdfast.engine.support;

/**
 * How long the store takes to answer when nothing is in the way. It falls at once and rises slowly, so that a pause or a
 * backlog does not pass for distance. Any thread may use it; an update that is lost to a race does no harm.
 */
public final class RoundTrip {
    private volatile long nanos;

    public void observe(long sample) {
        long known = nanos;
        nanos = known == 0 ? sample : Math.min(sample, known + known / 16);
    }

    /** Returns zero until there has been an answer. */
    public long nanos() {
        return nanos;
    }
}
