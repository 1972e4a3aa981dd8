package dev.holdfast.spring.internal.lease;

import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One lease that a call needs. */
public interface LeaseRequest {

    /** Returns the lock that the lease is on. */
    Lock lock();

    /** Waits on this thread. Throws {@link LockTimeoutException} if busy. */
    Lease acquire(Duration wait) throws InterruptedException;

    /** Like {@link #acquire}, without blocking. Cancelling the future leaves nothing held. */
    CompletableFuture<Lease> acquireAsync(Duration wait);

    /** Tells whether a lease on the same lock will do, which a call around this one or a transaction holds. */
    default boolean mayReenter(LeaseRequest held, boolean ofEnclosingCall) {
        return true;
    }

    /** Returns what the caller gets for a failure to acquire where the annotation says to skip, or null for a skip. */
    default @Nullable Throwable unlessSkipped(Throwable failure) {
        return failure instanceof LockTimeoutException ? null : failure;
    }

    /** Hears how the call has ended, before its caller does. */
    default void ended(boolean granted, @Nullable Throwable failure) {}

    /** Hears, before it is asked for, of its caller's transactions. */
    default void calledIn(List<TransactionOutcome> transactions) {}

    /** Hears that its lease is about to be released. */
    default void releasing() {}

    /**
     * A side of a read-write lock.
     *
     * @param declaredName the name before any customizer changed it
     */
    record Lock(Holdfast holdfast, String name, String declaredName, LockMode mode, LockOptions options)
            implements LeaseRequest {

        @Override
        public Lock lock() {
            return this;
        }

        @Override
        public Lease acquire(Duration wait) throws InterruptedException {
            return ofHandles().acquire(wait);
        }

        @Override
        public CompletableFuture<Lease> acquireAsync(Duration wait) {
            return ofHandles().acquireAsync(wait);
        }

        /** Like {@link #acquire}, but the thread owns the lock. */
        DistributedLock lockForThread(Duration wait) throws InterruptedException {
            DistributedLock lock = ofThread();
            if (lock instanceof EngineAccess.ForLock own) {
                own.lockWithin(wait);
            } else if (!lock.tryLock(wait.toNanos(), TimeUnit.NANOSECONDS)) {
                // The application has wrapped its locks, and their interface does not say who was in the way.
                throw new LockTimeoutException(
                        "Lock " + Text.quote(name) + " is still busy after " + Text.of(wait), name, null);
            }
            return lock;
        }

        private Leasable ofHandles() {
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
