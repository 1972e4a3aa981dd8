package dev.holdfast.engine.locks;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.ThreadHolds;
import dev.holdfast.engine.acquire.ThreadHolds.Hold;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The view of a name in which a thread owns the lock, or its read side. Hold counts live here and never reach the store.
 */
public final class ThreadLock implements DistributedLock, EngineAccess.ForLock {
    final Acquirer acquirer;
    private final boolean reading;

    public ThreadLock(Acquirer acquirer) {
        this.acquirer = acquirer;
        this.reading = acquirer.settings().share().mode() == LockMode.READ;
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

    @Override
    public void lockWithin(Duration wait) throws InterruptedException {
        long nanos = Limits.waitNanos(wait);
        acquirer.throwIfInterrupted();
        if (!reenter()) {
            givenOtherSide(acquirer)
                    .await(kind(), nanos, outcome -> record(new Waiter.Won(acquirer.leaseOf(outcome, nanos))));
        }
    }

    @Override
    public boolean reenter() {
        Hold hold = liveHold(holds());
        if (hold != null) {
            hold.count = Math.incrementExact(hold.count);
        }
        return hold != null;
    }

    @Override
    public Optional<EngineAccess.ForMultiLock> togetherWith(List<EngineAccess.ForLock> others) {
        return MixedMultiLock.of(Stream.concat(Stream.of(this), others.stream().map(ThreadLock.class::cast))
                .toList());
    }

    @Override
    public void unlock() {
        ThreadHolds mine = holds();
        Hold hold = require(mine, "unlock");
        if (hold.count == 1) {
            // First, so that if the stack runs out, either the release goes ahead or the thread still has its hold.
            CompletableFuture<Boolean> intact = hold.lease.startRelease();
            mine.remove(hold);
            hold.lease.awaitRelease(intact);
            mine.unlockEnded(acquirer.context().scheduler.now());
            return;
        }
        hold.count--;
        if (!hold.lease.isValid()) {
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
                && acquirer.context() == lock.acquirer.context()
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

    private boolean take(Acquirer via, long wait) throws InterruptedException {
        via.throwIfInterrupted();
        return reenter() || givenOtherSide(via).await(kind(), wait, this::record);
    }

    private boolean takeUninterruptibly(Acquirer via, long wait) {
        return reenter() || givenOtherSide(via).awaitUninterruptibly(kind(), wait, this::record);
    }

    ThreadHolds holds() {
        ThreadHolds exclusive = acquirer.locks().holds();
        return reading ? exclusive.reads() : exclusive;
    }

    /** Lets a writer read, and refuses a reader that would wait for itself to write. */
    Acquirer givenOtherSide(Acquirer via) {
        ThreadHolds exclusive = acquirer.locks().holds();
        if (reading) {
            Hold write = liveHold(exclusive);
            return write == null ? via : via.beside(write.lease);
        }
        if (exclusive.isReading(name())) {
            throw new IllegalMonitorStateException("Thread "
                    + Text.quote(Thread.currentThread().getName())
                    + " cannot upgrade lock " + Text.quote(name()) + ": it would wait for its own read lock. Unlock"
                    + " that first, or take the write lock from the start.");
        }
        return via;
    }

    private LeaseOwner.Kind kind() {
        return holds().isLooping(name(), acquirer.context().clock)
                ? LeaseOwner.Kind.LOOPING_THREAD
                : LeaseOwner.Kind.THREAD;
    }

    /** Returns the hold that the thread relies on, if any, or throws if that has been lost. */
    private @Nullable Hold liveHold(ThreadHolds side) {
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
        return acquirer.on(acquirer.settings().fixed(Limits.fixedLease(leaseTime, unit)));
    }

    private Hold require(ThreadHolds mine, String verb) {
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
