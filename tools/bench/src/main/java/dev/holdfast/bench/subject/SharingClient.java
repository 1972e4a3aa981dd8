package dev.holdfast.bench.subject;

import java.util.concurrent.locks.ReadWriteLock;

/** A library whose locks can have several holders. */
public interface SharingClient extends LockClient {
    ReadWriteLock getReadWriteLock(String name);

    /** Returns one permit of a semaphore, for one thread's use. */
    NamedLock getPermit(String name, int size);
}
