package dev.holdfast;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * A reentrant lock that one thread of one process holds at a time. Unless a fixed lease is asked for, its lease is
 * renewed until the last {@link #unlock()} or the death of the thread. Interrupts behave as in {@link
 * java.util.concurrent.locks.ReentrantLock}.
 *
 * <p>Every method that takes the lock can throw:
 *
 * <ul>
 *   <li>{@link StoreUnavailableException}, when the store did not answer. {@code false} always means busy. A timed
 *       call ends within its wait plus one second; an untimed one rides out an outage up to the client's limit.
 *   <li>{@link LeaseLostException}, on re-entry into a renewed lease that was lost without the thread having noticed.
 *       Once that exception, {@link #getHoldCount()} or {@link #isHeldByCurrentThread()} has told it, or once a fixed
 *       lease has ended, the call takes a new lease with a new token, since such threads often skip their unlock.
 *   <li>{@link IllegalMonitorStateException}, when this thread holds only the read lock of the same name.
 *   <li>{@link DeadlockException}, if the client {@linkplain Holdfast.Builder#breakDeadlocks breaks deadlocks}.
 *   <li>{@link ConfigurationException}, when the store refuses this client's commands.
 *   <li>{@link IllegalStateException}, when the client is closed.
 * </ul>
 *
 * <p>Re-entry costs no I/O and keeps the lease of the outermost call, with its token and its settings. Objects for one
 * name from one client share their holds and are equal, whatever their options; a read lock equals only read locks.
 */
public interface DistributedLock extends Lock {

    /** Returns the name of this lock. */
    String name();

    /** Like {@link #lock()}, on a fixed lease, which is never renewed: 50 ms to 365 days. */
    void lock(long leaseTime, TimeUnit unit);

    /** Like {@link #tryLock(long, TimeUnit)}, on a fixed lease, which is never renewed: 50 ms to 365 days. */
    boolean tryLock(long wait, long leaseTime, TimeUnit unit) throws InterruptedException;

    /**
     * Gives up one hold, and releases the lock with the last. If the store is unreachable this returns normally, and
     * the release finishes in the background.
     *
     * @throws LeaseLostException if the lease was lost; the hold is given up all the same
     * @throws IllegalMonitorStateException if this thread does not hold the lock
     */
    @Override
    void unlock();

    /**
     * Asks the store whether anyone holds the name, in any mode.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    default boolean isLocked() {
        return holder().isPresent();
    }

    /**
     * Asks the store who holds the name. Of several readers it gives one.
     *
     * @throws StoreUnavailableException if it does not answer
     */
    Optional<LockHolder> holder();

    /** Tells whether this thread holds the lock on a valid lease. It does no I/O. */
    default boolean isHeldByCurrentThread() {
        return getHoldCount() > 0;
    }

    /** Returns how many times this thread holds the lock, or zero if its lease is lost. It does no I/O. */
    int getHoldCount();

    /**
     * Returns this thread's lease, even if it has been lost. End it with {@link #unlock()}: its own {@code close}
     * methods throw {@link IllegalMonitorStateException}.
     *
     * @throws IllegalMonitorStateException if this thread has not taken the lock, or has unlocked it
     */
    Lease currentLease();

    /** Throws {@link UnsupportedOperationException}: conditions do not span processes. */
    @Override
    Condition newCondition();
}
