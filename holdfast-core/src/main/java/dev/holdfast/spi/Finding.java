package dev.holdfast.spi;

/**
 * One thing that {@link DiagnosableStore#examine()} looked at.
 *
 * @param topic a word or two, such as {@code eviction}
 * @param fix empty if all is well
 */
public record Finding(String topic, Level level, String text, String fix) {

    /** How much a finding matters. */
    public enum Level {
        OK,
        /** The store would not say. */
        UNKNOWN,
        WARNING,
        PROBLEM
    }
}
