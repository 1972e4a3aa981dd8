package dev.holdfast.torture.history;

/** What a fault may cost. Whether it may also lose data is recorded apart, name by name. */
public enum FaultImpact {
    /** Nothing: every promise holds through it. */
    NONE,
    /** Time: leases may run out, waits may be long and a waiter may lose its place. Safety holds. */
    OUTAGE
}
