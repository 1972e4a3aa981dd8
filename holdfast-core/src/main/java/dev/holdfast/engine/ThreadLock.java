package dev.holdfast.engine;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.engine.Holds.Hold;
import dev.holdfast.engine.Waiter.Ownership;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * The view of a name in which a thread owns the lock, or its read side. Hold counts live here and never reach the store.
 * It is public for the Spring starter, which calls {@link #lockWithin}.
 */
public final class ThreadLock implements DistributedLock {
    private final Acquirer acquirer;
    private final boolean reading;

    ThreadLock(Acquirer acquirer) {
        this.acquirer = acquirer;
        this.reading = acquirer.terms().share().mode() == LockMode.READ;
    }

    @Override
    public String name() {
        return acquirer.name();
    }

    @Override
    public void lock() {
        takeUninterruptibly(acquirer, Scheduler.NEVER);
    }

    @Override
    public void lock(long leaseTime, TimeUnit unit) {
        takeUninterruptibly(onFixedLease(leaseTime, unit), Scheduler.NEVER);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        take(acquirer, Scheduler.NEVER);
    }

    @Override
    public boolean tryLock() {
        return takeUninterruptibly(acquirer, 0);
    }

    @Override
    public boolean tryLock(long wait, TimeUnit unit) throws InterruptedException {
        return take(acquirer, Limits.waitNanos(wait, unit));
    }

    @Override
    public boolean tryLock(long wait, long leaseTime, TimeUnit unit) throws InterruptedException {
        return take(onFixedLease(leaseTime, unit), Limits.waitNanos(wait, unit));
    }

    /** Like a timed {@code tryLock}, but a busy lock is a {@link LockTimeoutException}, which tells who holds it. */
    public void lockWithin(Duration wait) throws InterruptedException {
        long nanos = Limits.waitNanos(wait);
        acquirer.throwIfInterrupted();
        if (!reenter()) {
            holds().add(acquirer.leaseOf(givenOtherSide(acquirer).await(ownership(), nanos), nanos));
        }
    }

    @Override
    public void unlock() {
        Holds mine = holds();
        Hold hold = require(mine, "unlock");
        if (--hold.count == 0) {
            mine.remove(hold);
            hold.lease.release();
            mine.unlockEnded(acquirer.engine().scheduler.now());
        } else if (!hold.lease.isValid()) {
            hold.knownLost = true;
            hold.lease.throwIfLost();
        }
    }

    @Override
    public Optional<LockHolder> holder() {
        return acquirer.holder();
    }

    @Override
    public int getHoldCount() {
        Hold hold = holds().get(name());
        if (hold == null) {
            return 0;
        }
        hold.knownLost = !hold.lease.isValid();
        return hold.knownLost ? 0 : hold.count;
    }

    @Override
    public Lease currentLease() {
        return require(holds(), "get the lease of").lease;
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ThreadLock lock
                && acquirer.engine() == lock.acquirer.engine()
                && reading == lock.reading
                && name().equals(lock.name());
    }

    @Override
    public int hashCode() {
        return name().hashCode();
    }

    @Override
    public String toString() {
        return "DistributedLock[" + Text.quote(name()) + (reading ? ", read side]" : "]");
    }

    private boolean take(Acquirer terms, long wait) throws InterruptedException {
        terms.throwIfInterrupted();
        return reenter() || record(givenOtherSide(terms).await(ownership(), wait));
    }

    private boolean takeUninterruptibly(Acquirer terms, long wait) {
        return reenter() || record(givenOtherSide(terms).awaitUninterruptibly(ownership(), wait));
    }

    private Holds holds() {
        Holds exclusive = acquirer.engine().holds();
        return reading ? exclusive.reads() : exclusive;
    }

    /** Lets a writer read, and refuses a reader that would wait for itself to write. */
    private Acquirer givenOtherSide(Acquirer terms) {
        Holds exclusive = acquirer.engine().holds();
        if (reading) {
            Hold write = liveHold(exclusive);
            return write == null ? terms : terms.beside(write.lease);
        }
        if (exclusive.isReading(name())) {
            throw new IllegalMonitorStateException("Thread "
                    + Text.quote(Thread.currentThread().getName())
                    + " cannot upgrade lock " + Text.quote(name()) + ": it would wait for its own read lock. Unlock"
                    + " that first, or take the write lock from the start.");
        }
        return terms;
    }

    private Ownership ownership() {
        return holds().isLooping(name(), acquirer.engine().scheduler) ? Ownership.LOOPING_THREAD : Ownership.THREAD;
    }

    private boolean reenter() {
        Hold hold = liveHold(holds());
        if (hold != null) {
            hold.count = Math.incrementExact(hold.count);
        }
        return hold != null;
    }

    /** Returns the hold that the thread relies on, if any, or throws if that has been lost. */
    private @Nullable Hold liveHold(Holds side) {
        Hold hold = side.get(name());
        if (hold == null || hold.mayBeAbandoned()) {
            return null;
        }
        if (!hold.lease.isValid()) {
            // A fresh token here would let the outer code write what it read under the lost lease.
            hold.knownLost = true;
            hold.lease.throwIfLost();
        }
        return hold;
    }

    private boolean record(Waiter.Outcome outcome) {
        if (outcome instanceof Waiter.Won won) {
            holds().add(won.lease());
            return true;
        }
        return false;
    }

    private Acquirer onFixedLease(long leaseTime, TimeUnit unit) {
        return acquirer.on(acquirer.terms().fixed(Limits.fixedLease(leaseTime, unit)));
    }

    private Hold require(Holds mine, String verb) {
        Hold hold = mine.get(name());
        if (hold == null) {
            String why = mine.wasJustUnlocked(name()) ? "it has already unlocked it" : "it does not hold it";
            throw new IllegalMonitorStateException(
                    "Thread " + Text.quote(Thread.currentThread().getName()) + " cannot " + verb + " lock "
                            + Text.quote(name()) + ": " + why);
        }
        return hold;
    }
}
