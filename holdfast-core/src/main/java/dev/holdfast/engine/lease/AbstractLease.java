package dev.holdfast.engine.lease;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How every lease ends: once, by release or by loss, on whichever thread comes first. */
public abstract class AbstractLease implements Lease {
    // Written under this object's monitor, which is never held while blocking.
    private volatile boolean released;
    private volatile @Nullable LeaseLoss loss;
    private @Nullable List<Consumer<LeaseLoss>> listeners;

    /** Guarded by the loss's monitor. */
    private boolean interrupted;

    public abstract ClientContext context();

    /** Returns the names, as a message gives them. */
    abstract String quotedNames();

    /** Returns the thread that a loss interrupts, if there is one. */
    abstract @Nullable Thread threadToInterrupt();

    /** Gives up a lease that was valid until now. The result tells whether the store still had it. */
    abstract CompletableFuture<Boolean> letGo();

    /** Asks the store, once, to keep the lease for at least {@code length} nanoseconds. */
    public abstract CompletableFuture<?> startExtension(long length);

    @Override
    public final void checkValid() {
        if (!isValid()) {
            throwIfLost();
            throw new IllegalMonitorStateException("The lease on lock " + quotedNames() + " has been released");
        }
    }

    @Override
    public final void onLost(Consumer<LeaseLoss> listener) {
        Limits.present("The listener", listener);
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
        var unused = tell(listener, known);
    }

    @Override
    public final void extend(Duration time) {
        long length = Limits.extension(time).toNanos();
        checkValid();
        context().queries.ask("extend", name(), attempt -> startExtension(length));
        checkValid();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        var unused = startRelease()
                .thenAccept(intact -> context().callbacks.run(() -> {
                    try {
                        finishRelease(intact);
                        closed.complete(null);
                    } catch (LeaseLostException e) {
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

    final @Nullable LeaseLoss loss() {
        return loss;
    }

    public final void throwIfLost() {
        LeaseLoss known = loss;
        if (known != null) {
            throw new LeaseLostException(known);
        }
    }

    final IllegalArgumentException notOn(String name) {
        return new IllegalArgumentException("This lease is not on lock " + Text.quote(Limits.present("The name", name))
                + ", but on " + quotedNames() + ".");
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
        if (known != null && threadToInterrupt() != null) {
            // Waits out an interrupt that is under way, so that it cannot hit the thread's next work.
            synchronized (known) {
                return CompletableFuture.completedFuture(again);
            }
        }
        return again || known != null ? CompletableFuture.completedFuture(again) : letGo();
    }

    /** Takes the result of {@link #startRelease()}, and throws what the caller of {@code close()} should get. */
    void finishRelease(boolean intact) {
        if (!intact) {
            throwIfLost();
        }
    }

    /** Records a loss, and tells whether it is the first. If it is, the caller must {@link #announce} it. */
    final synchronized boolean note(LeaseLoss news) {
        if (loss != null) {
            return false;
        }
        loss = news;
        return true;
    }

    /**
     * Tells the holder of a loss, without blocking. The result completes when the lock may go to others: the holder
     * hears first, but a listener that hangs must not keep it for long.
     */
    final CompletableFuture<Void> announce(LeaseLoss news) {
        List<Consumer<LeaseLoss>> toTell = new ArrayList<>();
        Thread owner = threadToInterrupt();
        if (owner == Thread.currentThread()) {
            interrupt(owner, news);
        } else if (owner != null) {
            // Not on this thread: interrupting one that is in a file channel waits for its I/O.
            toTell.add(same -> interrupt(owner, news));
        }
        synchronized (this) {
            if (listeners != null) {
                toTell.addAll(listeners);
                listeners = null;
            }
        }
        CompletableFuture<Void> told = Futures.all(toTell.stream().map(listener -> tell(listener, news)));
        if (!told.isDone()) {
            Scheduler scheduler = context().scheduler;
            Scheduler.Timer limit =
                    scheduler.at(scheduler.now() + ClientContext.LISTENER_WAIT, () -> told.complete(null));
            var unused = told.thenRun(limit::cancel);
        }
        return told;
    }

    private CompletableFuture<?> tell(Consumer<LeaseLoss> listener, LeaseLoss news) {
        return listener instanceof Relay relay
                ? relay.pass(news)
                : context().callbacks.tell(listener, news);
    }

    /** It locks the loss and not the lease, because it may block, and the engine's threads lock the lease. */
    private void interrupt(Thread owner, LeaseLoss news) {
        synchronized (news) {
            if (!released && !interrupted) {
                interrupted = true;
                owner.interrupt();
            }
        }
    }

    /** A listener that only passes the news on, and so needs no thread of its own. */
    interface Relay extends Consumer<LeaseLoss> {

        /** Must not block. The result completes when the lock may go to others. */
        CompletableFuture<?> pass(LeaseLoss news);

        @Override
        default void accept(LeaseLoss news) {
            var unused = pass(news);
        }
    }
}
