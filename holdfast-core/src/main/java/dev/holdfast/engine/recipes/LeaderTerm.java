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
import org.slf4j.LoggerFactory;

/** One term of a leader: {@code elected}, then {@code deposed}, and only then the release. */
final class LeaderTerm implements CompoundLease.Epilogue {
    private static final Logger log = LoggerFactory.getLogger(Election.class);

    /** Bounded, because the listener may need a monitor that the resigning thread holds. */
    private static final long RESIGN_WAIT = 3000 * Scheduler.MILLI;

    final CompoundLease lease;

    private final ClientContext context;
    private final Election.Listener listener;
    private final CompletableFuture<Boolean> deposed = new CompletableFuture<>();

    // Guarded by this object's monitor.
    private boolean electing = true;
    private boolean over;
    private @Nullable LeaseLoss loss;
    /** The thread that is in the listener. */
    private volatile @Nullable Thread speaker = Thread.currentThread();

    /** Must be followed by {@link #begin()} on the same callback thread. */
    LeaderTerm(ClientContext context, HeldLease won, Election.Listener listener) {
        this.context = context;
        this.listener = listener;
        lease = CompoundLease.of(List.of(won), Scheduler.NEVER, null, this);
    }

    /** Tells the listener, unless the term is already over. False means that it threw. */
    boolean begin() {
        lease.onLost(this::lost);
        boolean announced = lease.isValid();
        boolean accepted = !announced || announce();
        boolean cutShort;
        synchronized (this) {
            electing = false;
            speaker = null;
            cutShort = over;
            over |= !announced;
        }
        // An interrupt was meant for elected() alone.
        var unused = Thread.interrupted();
        if (!announced) {
            deposed.complete(true);
        } else if (cutShort) {
            depose();
        }
        return accepted;
    }

    /** Completes when the listener has been told of the end, and the lock has been let go. */
    CompletableFuture<Void> ended() {
        return CompletableFuture.allOf(deposed, lease.ended);
    }

    void resign() {
        var unused = lease.startRelease();
        await(ended());
    }

    @Override
    public CompletableFuture<?> start() {
        if (end(null)) {
            context.callbacks.run(this::depose);
        }
        return deposed;
    }

    @Override
    public void await(CompletableFuture<?> release) {
        if (speaker != Thread.currentThread()) {
            Polling.until(release::isDone, Scheduler.MILLI, RESIGN_WAIT);
        }
    }

    private boolean announce() {
        try {
            listener.elected(lease);
            return true;
        } catch (Throwable e) {
            log.error("The leader of election {} failed to take office, and resigns", Text.quote(lease.name()), e);
            var unused = lease.startRelease();
            return false;
        }
    }

    private void lost(LeaseLoss news) {
        if (end(news)) {
            depose();
        } else {
            // Keeps the lock from others while the listener is told on another thread.
            Polling.until(deposed::isDone, Scheduler.MILLI, ClientContext.LISTENER_WAIT);
        }
    }

    /** Notes the end, and tells whether it falls to the caller to tell the listener. */
    private synchronized boolean end(@Nullable LeaseLoss cause) {
        if (over) {
            return false;
        }
        over = true;
        loss = cause;
        Thread busy = speaker;
        if (busy != null && busy != Thread.currentThread()) {
            busy.interrupt();
        }
        return !electing;
    }

    private void depose() {
        speaker = Thread.currentThread();
        try {
            listener.deposed(Optional.ofNullable(loss));
        } catch (Throwable e) {
            log.error("The leader of election {} failed on being deposed", Text.quote(lease.name()), e);
        }
        speaker = null;
        deposed.complete(true);
    }
}
