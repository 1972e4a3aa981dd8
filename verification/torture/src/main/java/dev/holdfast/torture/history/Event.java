package dev.holdfast.torture.history;

/** The kinds of line in a journal. A line has a time, a kind and the fields named here, parted by tabs. */
public enum Event {
    /** Call, worker, wait in nanoseconds or -1 for no limit, targets. */
    ASKED,
    /** Call, and why it ended with no lease. */
    REFUSED,
    /** Call, target, weight, token, lease id, and since when the share has been held. */
    GRANTED,
    /** Call, deadline. The lease was valid at this time, and said that it would be until the deadline. */
    VALID,
    /** Call. The lease was valid at this time, and is about to be released. */
    RELEASING,
    /** Call, and when the lease was last seen valid. At this time it was not. */
    INVALID,
    /** Call, reason. The loss listener ran. */
    TOLD,
    /** Call. The holder has given up waiting for its loss listener. */
    UNTOLD,
    /** Call, target, value. The fenced counter took this write. */
    WROTE,
    /** Call, target. The fenced counter refused a token. */
    FENCED,
    /** Call, tick. A job's task has begun. */
    RAN,
    /** Since when, name. This member of the partitions has stayed until now. */
    MEMBER,
    /** Since when. The process did not get to run: it was frozen, collected garbage, or the machine was busy. */
    STALLED,
    /** Since when, name, impact, client or -1 for the servers, the targets that may have been forgotten. */
    FAULT,
    /** Since when, and what was still stuck when the time ran out, if anything. */
    RECOVERED,
    /** What was left behind, if anything. */
    RESIDUE,
    /** What the API did that it never should. */
    MISBEHAVED
}
