package dev.holdfast;

/** Shares a fixed number of partitions, numbered from 0, among the members that are up. */
public interface Partitions {

    /** Returns the name of this group of partitions. */
    String name();

    /** Returns how many partitions there are. */
    int count();
}
