package dev.holdfast;

import java.time.Duration;

/**
 * How much waiting one name has caused. Only a bounded number of names is counted at once, so where thousands are in
 * use the figures of a name with a small share of the waiting may be too low.
 */
public interface Contention {
    /** Returns the name of the lock. */
    String name();

    /** Returns how many waits ended in the period, with a lease or without. */
    long waits();

    /** Returns how many of those ended without a lease. */
    long notGranted();

    /** Returns the sum of their time within the period. */
    Duration totalWait();

    /** Returns the longest time that one of them spent within the period. */
    Duration longestWait();
}
