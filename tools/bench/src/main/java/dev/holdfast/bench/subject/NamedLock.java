package dev.holdfast.bench.subject;

import java.util.concurrent.locks.Lock;

/** The two calls of a cycle. One thread makes both. */
public interface NamedLock {
    void lock();

    void unlock();

    static NamedLock of(Lock lock) {
        return of(lock::lock, lock::unlock);
    }

    static NamedLock of(Runnable lock, Runnable unlock) {
        return new NamedLock() {
            @Override
            public void lock() {
                lock.run();
            }

            @Override
            public void unlock() {
                unlock.run();
            }
        };
    }
}
