package dev.holdfast.spi;

/**
 * What a store remembers of a name beyond its grants.
 *
 * @param value from 0 to below 2^53
 * @param note one line of text that goes with the value; usually empty
 * @param keepMillis for how long from now it is kept
 */
public record Mark(long value, String note, long keepMillis) {
    /** Setting this removes a mark. */
    public static final Mark NONE = new Mark(0, "", 0);
}
