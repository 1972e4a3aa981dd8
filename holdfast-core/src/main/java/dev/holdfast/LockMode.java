package dev.holdfast;

/** How a name is held or wanted. Leases of different modes exclude each other. */
public enum LockMode {
    /** Alone: a lock, a mutex or the write side of a read-write lock. */
    EXCLUSIVE,
    /** Beside any number of other readers. */
    READ,
    /** Beside other holders of a semaphore's permits, up to its size. */
    PERMITS
}
