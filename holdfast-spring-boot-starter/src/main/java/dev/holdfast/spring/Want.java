package dev.holdfast.spring;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One lease that a call needs. */
interface Want {

    /** Returns the lock that the lease is on. */
    Lock lock();

    /** Fails with {@code LockTimeoutException} if busy. Cancelling the future leaves nothing held. */
    CompletableFuture<Lease> acquireAsync(Duration wait);

    /** A side of a read-write lock. */
    record Lock(Holdfast holdfast, String name, LockMode mode, LockOptions options) implements Want {

        @Override
        public Lock lock() {
            return this;
        }

        @Override
        public CompletableFuture<Lease> acquireAsync(Duration wait) {
            return ofHandles().acquireAsync(wait);
        }

        Leasable ofHandles() {
            return mode == LockMode.READ
                    ? holdfast.getReadWriteLock(name, options).readSide()
                    : holdfast.getMutex(name, options);
        }

        DistributedLock ofThread() {
            return mode == LockMode.READ
                    ? holdfast.getReadWriteLock(name, options).readLock()
                    : holdfast.getLock(name, options);
        }

        boolean isBlockedByCurrentThread() {
            DistributedReadWriteLock sides = holdfast.getReadWriteLock(name);
            return sides.writeLock().isHeldByCurrentThread()
                    || (mode != LockMode.READ && sides.readLock().isHeldByCurrentThread());
        }

        boolean isSameLock(Lock other) {
            return holdfast.equals(other.holdfast) && name.equals(other.name);
        }
    }
}
