package dev.holdfast.spi;

/**
 * For how long a store vouches for a grant that it has just made or renewed. If that is less than was asked for, as
 * when a session ends sooner, the engine counts on no more, and renews to make up the rest.
 *
 * @param held false if the store does not have the grant
 * @param nanos counted from when the store's method was called
 */
public record Validity(boolean held, long nanos) {
    /** The store keeps the grant for as long as was asked. */
    public static final Validity AS_ASKED = new Validity(true, Long.MAX_VALUE);

    /** The store does not have the grant. */
    public static final Validity GONE = new Validity(false, 0);

    /** Returns {@link #AS_ASKED} or {@link #GONE}. */
    public static Validity of(boolean held) {
        return held ? AS_ASKED : GONE;
    }
}
