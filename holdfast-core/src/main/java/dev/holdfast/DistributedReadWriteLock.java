package dev.holdfast;

import java.util.concurrent.locks.ReadWriteLock;

/**
 * Any number of readers, or one writer. Every reader has its own lease and token. A reader that comes after a waiting
 * writer waits behind it, so writers do not starve. The write side is the lock of the same name.
 */
public interface DistributedReadWriteLock extends ReadWriteLock {

    /** Returns the name of this lock. */
    String name();

    /**
     * Returns the read side, owned by a thread and reentrant. A thread that holds the write lock gets it without
     * waiting, and may then unlock the write lock: that is a downgrade.
     */
    @Override
    DistributedLock readLock();

    /**
     * Returns the write side, owned by a thread and reentrant. A thread that holds only the read lock would wait for
     * itself, so each way to take it then throws {@link IllegalMonitorStateException} at once.
     */
    @Override
    DistributedLock writeLock();

    /** Returns the read side, owned by a {@link Lease}. */
    Leasable readSide();

    /** Returns the write side, owned by a {@link Lease}. */
    Leasable writeSide();

    /**
     * Exchanges a lease on the write side for one on the read side, with no writer in between.
     *
     * @throws LeaseLostException if the write lease was lost; nothing is held
     * @throws StoreUnavailableException if the store did not answer within a second; the write lease is still held
     * @throws IllegalArgumentException if it is not this client's handle on the write side of this name
     * @throws IllegalMonitorStateException if it was released
     */
    Lease downgrade(Lease write);

    /**
     * Asks the store whether any reader holds the name. Unlike this, {@code readLock().isLocked()} is also true for a writer.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    boolean isReadLocked();

    /**
     * Asks the store whether a writer holds the name, which includes the holder of a plain lock or a mutex.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    boolean isWriteLocked();
}
