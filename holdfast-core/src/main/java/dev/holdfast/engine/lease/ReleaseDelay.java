package dev.holdfast.engine.lease;

import dev.holdfast.HoldfastException;
import org.jspecify.annotations.Nullable;

/** A holder's wish that the store keep its names taken for a while, and what came of it. */
public final class ReleaseDelay {
    /** The scheduler's time at which the names may be free. */
    public final long until;

    /** Set before the holder's release returns, if the store has not confirmed. */
    public volatile @Nullable HoldfastException failure;

    ReleaseDelay(long until) {
        this.until = until;
    }
}
