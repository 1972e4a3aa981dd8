package dev.holdfast.bench.workload;

/** Which names the workers of a workload lock, and with which kind of lock. */
public enum LockPattern {
    NEW_NAMES,
    ONE_NAME,
    /** Each worker sleeps 2 ms under the lock, as for a database call, and 2 ms before it asks again. */
    ONE_NAME_SLEEPING,
    /** A mutex, which no caller keeps between its holds: every cycle is a hand-off. */
    ONE_MUTEX,
    ONE_NAME_ASYNC,
    READ_MOSTLY,
    PERMITS
}
