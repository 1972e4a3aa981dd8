package dev.holdfast.engine.acquire;

import static java.util.Objects.requireNonNull;

import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call that wants a lock. Whoever sets its outcome first decides: its lock, or a caller giving up. */
public final class Waiter extends Retries.Step implements ForkJoinPool.ManagedBlocker {
    private static final AtomicReferenceFieldUpdater<Waiter, Outcome> OUTCOME =
            AtomicReferenceFieldUpdater.newUpdater(Waiter.class, Outcome.class, "outcome");

    public final String name;
    public final LeaseOwner owner;
    public final long since;
    /** When the wait ends, or {@link Scheduler#NEVER}. */
    final long until;
    /** The locks of the thread that this call blocks, if it has any. */
    public final @Nullable ThreadHolds holds;

    private final LocalLocks locks;
    private final @Nullable Consumer<Waiter> listener;

    @SuppressWarnings("FieldCanBeFinal") // Written through OUTCOME.
    private volatile @Nullable Outcome outcome;

    private volatile @Nullable Thread parked;
    private boolean listenerCalled;
    private boolean probeTold;

    /** The lock that the waiter has been posted to. */
    volatile @Nullable LocalLock lock;
    /** The serial of the request under which the store's queue shows it, or zero. */
    public volatile long request;
    /** What the client's notice of long waits calls it, or zero if it has not been in one. */
    public volatile long number;

    // The rest belongs to the lock.
    boolean reported;
    Scheduler.@Nullable Timer timer;
    /** How many requests the lock had sent when the wait ran out. Only a later one can show that it is still busy. */
    long overdueAfter;

    /**
     * Made on the caller's thread. It waits for {@code wait} nanoseconds, or {@link Scheduler#NEVER}.
     *
     * @param listener absent if the caller blocks. It is called on any thread when the wait has ended, and again only if
     *     it throws.
     */
    public Waiter(
            Acquirer acquirer,
            Claimant claimant,
            LeaseOwner.Kind kind,
            long wait,
            @Nullable Consumer<Waiter> listener) {
        LeaseSettings settings = acquirer.settings();
        this.listener = listener;
        locks = acquirer.locks();
        name = acquirer.name();
        since = locks.context.scheduler.now();
        until = wait == Scheduler.NEVER ? wait : since + wait;
        // A downgrade waits for nobody.
        ThreadHolds held = listener == null && settings.beside() == null ? locks.holds.get() : null;
        holds = held == null || held.isEmpty() ? null : held;
        Probe probe = locks.context.probe;
        Probe.Watch watch = probe == null
                ? Probe.Watch.NONE
                : probe.waitStarted(name, settings.share().mode(), claimant.thread());
        owner = new LeaseOwner(claimant, settings, kind, watch);
    }

    /** Starts the wait. If this throws, it has not started. */
    public void start() {
        if (locks.context.pendingCalls.isFull()) {
            end(new Failed(locks.context.pendingCalls.refusal(name)));
        } else {
            locks.enqueue(this);
        }
    }

    /**
     * Starts the wait, blocks for its end, and returns what {@code receiver} makes of the outcome. An interruptible
     * wait is withdrawn by an interrupt, whose status stays set. If the heap or the stack runs out, nothing stays held.
     */
    <T extends @Nullable Object> T await(boolean interruptible, Function<Outcome, T> receiver) {
        try {
            start();
            locks.context.spinner.awaitBriefly(this::hasEnded);
            if (!hasEnded()) {
                park(interruptible);
            }
            tellProbe();
            return receiver.apply(outcome());
        } catch (VirtualMachineError e) {
            owner.abandoned = true;
            synchronized (locks.context.retries) {
                if (nextRetry == null) {
                    nextRetry = locks.context.retries.first;
                    locks.context.retries.first = this;
                }
            }
            throw e;
        }
    }

    public boolean hasEnded() {
        return outcome != null;
    }

    /** Returns how the wait has ended, which it must have. */
    public Outcome outcome() {
        return requireNonNull(outcome);
    }

    public void withdraw() {
        end(new Withdrawn());
    }

    /** Ends the wait from outside its lock, unless it already has an outcome. */
    public void end(Outcome ending) {
        if (decide(ending)) {
            try {
                retry();
            } catch (VirtualMachineError e) {
                locks.context.retries.add(this, e);
            }
        }
    }

    /** Tells the probe, once, how the wait has ended. Only a thread that may run users' code may call it. */
    public void tellProbe() {
        if (owner.watch == Probe.Watch.NONE || probeTold) {
            return;
        }
        probeTold = true;
        long waited = locks.context.scheduler.now() - since;
        if (outcome instanceof Failed failed) {
            owner.watch.waitEnded(Probe.Result.FAILED, waited, failed.error());
        } else if (outcome instanceof Won) {
            owner.watch.waitEnded(Probe.Result.GRANTED, waited, null);
        } else {
            owner.watch.waitEnded(outcome instanceof Busy ? Probe.Result.BUSY : Probe.Result.WITHDRAWN, waited, null);
        }
    }

    @Override
    public boolean isReleasable() {
        return outcome != null;
    }

    @Override
    public boolean block() {
        LockSupport.park(this);
        return true;
    }

    /** Does all that follows when a wait has been ended from outside its lock. */
    @Override
    protected void retry() {
        if (owner.abandoned && !decide(new Withdrawn()) && outcome instanceof Won won) {
            var unused = won.lease().startRelease();
        }
        LocalLock joined = lock;
        if (joined != null) {
            joined.post(() -> joined.leave(this));
        }
        announce();
    }

    /** Sets the outcome, unless there is one. Whoever does so must then {@link #announce} it. */
    boolean decide(Outcome ending) {
        return OUTCOME.compareAndSet(this, null, ending);
    }

    /** Lets the caller know that the wait has ended. It is safe to repeat. */
    void announce() {
        if (listener == null) {
            LockSupport.unpark(parked);
            return;
        }
        synchronized (this) {
            if (listenerCalled) {
                return;
            }
            listenerCalled = true;
        }
        try {
            listener.accept(this);
        } catch (VirtualMachineError e) {
            listenerCalled = false;
            locks.context.retries.add(this, e);
        }
    }

    boolean isLooping() {
        return owner.kind == LeaseOwner.Kind.LOOPING_THREAD;
    }

    void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private void park(boolean interruptible) {
        parked = Thread.currentThread();
        boolean interrupted = false;
        try {
            while (!hasEnded()) {
                interrupted |= Thread.interrupted();
                if (interrupted && interruptible) {
                    withdraw();
                }
                // So that a pool of the fork-join kind can make up for its blocked thread.
                ForkJoinPool.managedBlock(this);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("Blocking does not throw", e);
        } finally {
            parked = null;
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** How a wait ended. */
    public sealed interface Outcome {}

    public record Won(HeldLease lease) implements Outcome {}

    public record Busy(@Nullable Holder holder) implements Outcome {}

    public record Failed(RuntimeException error) implements Outcome {}

    record Withdrawn() implements Outcome {}
}
