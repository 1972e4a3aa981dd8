package dev.holdfast.bench.driver;

/** Asks a server itself, on a connection that belongs to no subject and is never delayed. */
public interface ServerProbe {
    /** Returns the user and system time that the server has used. */
    double cpuSeconds();

    /** Counts the numbers that follow this prefix in the names of live locks. */
    int countNumbered(String prefix);
}
