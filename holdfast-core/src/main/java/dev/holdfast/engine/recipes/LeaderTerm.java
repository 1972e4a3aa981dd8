package dev.holdfast.engine.recipes;

import dev.holdfast.Election;
import dev.holdfast.LeaseLoss;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Polling;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** One term of a leader, or of a partition's owner: {@code elected}, then {@code deposed}, and only then the release. */
public final class LeaderTerm implements CompoundLease.BeforeRelease {
    /** Bounded, because the listener may need a monitor that the resigning thread holds. */
    private static final long RESIGN_WAIT = 3000 * Scheduler.MILLI;

    public final CompoundLease lease;

    private final HeldLease held;
    private final ClientContext context;
    private final Election.Listener listener;
    private final FailureLog failures;
    private final CompletableFuture<Boolean> deposed = new CompletableFuture<>();

    // Guarded by this object's monitor.
    private boolean electing = true;
    private boolean over;
    private boolean begun;
    private boolean announced;
    private boolean accepted;
    private boolean deposing;
    private volatile boolean told;
    /** The thread that is in the listener. */
    private volatile @Nullable Thread speaker;

    public LeaderTerm(ClientContext context, HeldLease won, Election.Listener listener, FailureLog failures) {
        this.failures = failures;
        this.context = context;
        this.listener = listener;
        held = won;
        lease = CompoundLease.of(List.of(won), Scheduler.NEVER, null, this);
    }

    /** Tells the listener, on this thread, unless the term is over. False means that it threw. Safe to repeat. */
    public boolean begin() {
        if (!begun) {
            speaker = Thread.currentThread();
            lease.onLost(news -> lost());
            // In case an error keeps that listener from its work.
            context.retries.whenDone(lease.ended, () -> {
                var unused = start();
            });
            announced = lease.isValid() && !isOver();
            accepted = !announced || announce();
            begun = true;
        }
        boolean cutShort;
        synchronized (this) {
            electing = false;
            speaker = null;
            cutShort = over || !announced;
            over = cutShort;
        }
        // An interrupt was meant for elected() alone.
        var unusedInterrupt = Thread.interrupted();
        if (!accepted) {
            var unused = lease.startRelease();
        }
        if (cutShort) {
            depose();
        }
        return accepted;
    }

    /** Completes when the listener has been told of the end, and the lock has been let go. */
    public CompletableFuture<Void> ended() {
        return CompletableFuture.allOf(deposed, lease.ended);
    }

    /** Ends the term without blocking, and keeps the lease valid until the listener has been told. Safe to repeat. */
    public void handOver() {
        context.retries.whenDone(start(), () -> {
            var unused = lease.startRelease();
        });
    }

    /** Tells whether the calling thread is in the listener. */
    public boolean isInListener() {
        return speaker == Thread.currentThread();
    }

    void resign() {
        var unused = lease.startRelease();
        await(ended());
    }

    @Override
    public CompletableFuture<?> start() {
        if (end() && !deposed.isDone()) {
            context.callbacks.runTermListener(this::depose);
        }
        return deposed;
    }

    @Override
    public void await(CompletableFuture<?> release) {
        if (!isInListener()) {
            Polling.until(release::isDone, Scheduler.MILLI, RESIGN_WAIT);
        }
    }

    private boolean announce() {
        try {
            listener.elected(lease);
            return true;
        } catch (Throwable e) {
            begun = true;
            failures.log().error(failures.atStart(), Text.quote(lease.name()), e);
            return false;
        }
    }

    /** Tells the listener on the loss's own thread, so that the news does not queue behind slow hand-overs. */
    private void lost() {
        if (end()) {
            depose();
        }
        // Keeps the lock from others while the listener is told on another thread.
        Polling.until(deposed::isDone, Scheduler.MILLI, ClientContext.LISTENER_WAIT);
    }

    private synchronized boolean isOver() {
        return over;
    }

    /** Notes the end, and tells whether the listener is free to hear of it. */
    private synchronized boolean end() {
        if (!over) {
            over = true;
            Thread busy = speaker;
            if (busy != null && busy != Thread.currentThread()) {
                busy.interrupt();
            }
        }
        return !electing;
    }

    /** Tells the listener once, and only if it was told of the election. */
    private void depose() {
        // Only now, because a lease that is being given up can still be lost while this call waits for its turn.
        Optional<LeaseLoss> why = held.isValid() ? Optional.empty() : Optional.ofNullable(held.loss());
        Thread current = Thread.currentThread();
        boolean first;
        synchronized (this) {
            first = !deposing;
            deposing = true;
        }
        if (first) {
            speaker = current;
            try {
                if (announced) {
                    listener.deposed(why);
                }
            } catch (Throwable e) {
                failures.log().error(failures.atEnd(), Text.quote(lease.name()), e);
            } finally {
                speaker = null;
                told = true;
            }
        }
        if (told) {
            deposed.complete(true);
        }
    }

    /** Where a listener's exceptions go, and with what messages. Each has a place for the lock's name. */
    public record FailureLog(Logger log, String atStart, String atEnd) {}
}
