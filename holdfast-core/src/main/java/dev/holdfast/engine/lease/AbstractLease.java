package dev.holdfast.engine.lease;

import dev.holdfast.HoldfastException;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Retries;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How every lease ends: once, by release or by loss, on whichever thread comes first. If that thread runs out of heap or
 * stack on the way, {@link #retry()} finishes its work.
 */
public abstract class AbstractLease extends Retries.Step implements Lease, LeasePart.Whole {
    final ClientContext context;

    // Written under this object's monitor, which is never held while blocking.
    private volatile boolean released;
    private volatile @Nullable LeaseLoss loss;
    private @Nullable List<LossReceiver> listeners;

    /** Guarded by the loss's monitor. */
    private boolean interrupted;

    AbstractLease(ClientContext context) {
        this.context = context;
    }

    /** Returns the names, as a message gives them. */
    abstract String quotedNames();

    /** Returns the lease of the first name, whose watchdog looks after the whole. */
    abstract HeldLease firstPart();

    /** Returns the thread that a loss interrupts, if there is one. */
    abstract @Nullable Thread threadToInterrupt();

    /** Gives up a lease that was valid until now. The result tells whether the store still had it. Safe to repeat. */
    abstract CompletableFuture<Boolean> letGo();

    /** Throws if this lease is not for its holder to close. */
    abstract void checkMayClose(boolean delayed);

    /** Has the release that follows leave the names taken. */
    abstract void delayRelease(ReleaseDelay delay);

    /** Has the loss {@linkplain #announce announced}, and then gives up the lease. Safe to repeat. */
    abstract void endByLoss(LeaseLoss news);

    /** Asks the store, once, to keep the lease for at least {@code length} nanoseconds. */
    abstract CompletableFuture<?> startExtension(long length);

    @Override
    public final void checkValid() {
        if (!isValid()) {
            throwIfLost();
            throw alreadyReleased();
        }
    }

    @Override
    public final void onLost(Consumer<LeaseLoss> listener) {
        addLossReceiver(new LossListener(context.callbacks, Limits.present("The listener", listener)));
    }

    @Override
    public final void extend(Duration time) {
        long length = Limits.extension(time).toNanos();
        checkValid();
        context.queries.ask("extend", name(), attempt -> startExtension(length));
        checkValid();
    }

    @Override
    public final void closeAfter(Duration time) {
        long length = Limits.releaseDelayNanos(time);
        checkMayClose(true);
        if (length == 0) {
            close();
            return;
        }
        if (context.store.lacks(DelayedReleaseStore.class)) {
            throw Errors.storeFailure("keep", name(), context.store.missing(DelayedReleaseStore.class));
        }
        boolean valid = isValid();
        ReleaseDelay delay = new ReleaseDelay(context.scheduler.now() + length);
        synchronized (this) {
            if (released) {
                throw alreadyReleased();
            }
            if (valid) {
                delayRelease(delay);
            }
        }
        close();
        HoldfastException failure = delay.failure;
        if (failure != null) {
            throw Futures.asOwn(failure);
        }
    }

    @Override
    public final CompletableFuture<Void> closeAsync() {
        checkMayClose(false);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        context.retries.whenDone(
                startRelease(),
                (intact, never) -> context.callbacks.run(() -> {
                    try {
                        finishRelease(intact);
                        closed.complete(null);
                    } catch (LeaseLostException | HoldfastException e) {
                        closed.completeExceptionally(e);
                    }
                }));
        return closed;
    }

    @Override
    public final String toString() {
        String state = isValid() ? "valid" : loss != null ? "lost" : "released";
        return "Lease[" + quotedNames() + ", token " + token() + ", " + state + "]";
    }

    /** Ends the lease at once. The result, always true for a second call, tells whether it lasted to its release. */
    public final CompletableFuture<Boolean> startRelease() {
        boolean unusedValid = isValid(); // Records a deadline that has passed.
        boolean again;
        LeaseLoss known;
        synchronized (this) {
            again = released;
            released = true;
            known = loss;
        }
        try {
            if (known != null && threadToInterrupt() != null) {
                // Waits out an interrupt that is under way, so that it cannot hit the thread's next work.
                synchronized (known) {
                    return CompletableFuture.completedFuture(again);
                }
            }
            return again || known != null ? CompletableFuture.completedFuture(again) : letGo();
        } catch (VirtualMachineError e) {
            synchronized (context.retries) {
                if (nextRetry == null) {
                    nextRetry = context.retries.first;
                    context.retries.first = this;
                }
            }
            throw e;
        }
    }

    /** Tells the client's listener, if it has one, that this thread has taken the lease. */
    public final void reportTaken(BooleanSupplier abandoned) {
        EngineAccess.TakenListener listener = context.takenListener;
        if (listener != null) {
            listener.taken(parts(), () -> isReleased() || abandoned.getAsBoolean());
        }
    }

    /** Has the timer thread release a lease that an error of the JVM has kept from reaching its holder. */
    public final void abandon(Throwable why) {
        context.retries.add(this, why);
    }

    public final boolean isReleased() {
        return released;
    }

    public final @Nullable LeaseLoss loss() {
        return loss;
    }

    public final void throwIfLost() {
        LeaseLoss known = loss;
        if (known != null) {
            throw new LeaseLostException(known);
        }
    }

    @Override
    protected final void retry() {
        LeaseLoss known = loss;
        if (known != null) {
            endByLoss(known);
        } else {
            var unused = released ? letGo() : startRelease();
        }
    }

    public final boolean hasEnded() {
        return released || loss != null;
    }

    /** An owner that has seen the loss may skip its release, so its interrupt must not come after that. */
    final void interruptIfOwner() {
        LeaseLoss known = loss;
        if (known != null && threadToInterrupt() == Thread.currentThread()) {
            interrupt(Thread.currentThread(), known);
        }
    }

    final IllegalArgumentException wrongName(String name) {
        return new IllegalArgumentException("This lease is not on lock " + Text.quote(Limits.present("The name", name))
                + ", but on " + quotedNames() + ".");
    }

    /** Takes the result of {@link #startRelease()}, and throws what the caller of {@code close()} should get. */
    void finishRelease(boolean intact) {
        if (!intact) {
            throwIfLost();
        }
    }

    /** Records a loss and acts on it, unless one is known, or the lease is released and that should settle it. */
    final void recordLoss(LeaseLoss news, boolean evenIfReleased) {
        synchronized (this) {
            if (loss != null || (released && !evenIfReleased)) {
                return;
            }
            loss = news;
        }
        try {
            endByLoss(news);
        } catch (VirtualMachineError e) {
            synchronized (context.retries) {
                if (nextRetry == null) {
                    nextRetry = context.retries.first;
                    context.retries.first = this;
                }
            }
        }
    }

    final void addLossReceiver(LossReceiver listener) {
        LeaseLoss known;
        synchronized (this) {
            known = loss;
            if (known == null) {
                if (listeners == null) {
                    listeners = new ArrayList<>(1);
                }
                listeners.add(listener);
                return;
            }
        }
        var unused = listener.pass(known);
    }

    /**
     * Tells the holder of a loss, without blocking, and runs {@code next} when the lock may go to others: the holder
     * hears first, but a listener that hangs must not keep it for long.
     */
    final void announce(LeaseLoss news, Runnable next) {
        List<LossReceiver> toTell = new ArrayList<>();
        Thread owner = threadToInterrupt();
        if (owner == Thread.currentThread()) {
            interrupt(owner, news);
        } else if (owner != null) {
            // Not on this thread: interrupting one that is in a file channel waits for its I/O.
            toTell.add(new LossListener(context.callbacks, same -> interrupt(owner, news)));
        }
        synchronized (this) {
            if (listeners != null) {
                toTell.addAll(listeners);
            }
        }
        CompletableFuture<Void> told = Futures.all(toTell.stream().map(listener -> listener.pass(news)));
        if (!told.isDone()) {
            Scheduler scheduler = context.scheduler;
            Scheduler.Timer limit =
                    scheduler.at(scheduler.now() + ClientContext.LISTENER_WAIT, () -> told.complete(null));
            context.retries.whenDone(told, limit::cancel);
        }
        context.retries.whenDone(told, next);
    }

    private IllegalMonitorStateException alreadyReleased() {
        return new IllegalMonitorStateException("The lease on lock " + quotedNames() + " has been released");
    }

    /** It locks the loss and not the lease, because it may block, and the engine's threads lock the lease. */
    private void interrupt(Thread owner, LeaseLoss news) {
        synchronized (news) {
            if (!released && !interrupted) {
                owner.interrupt();
                interrupted = true;
            }
        }
    }

    /** Passes the news of a loss on. */
    interface LossReceiver {
        /** Must not block, and must be safe to repeat. The result completes when the lock may go to others. */
        CompletableFuture<?> pass(LeaseLoss news);
    }
}
