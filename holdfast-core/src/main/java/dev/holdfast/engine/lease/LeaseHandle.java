package dev.holdfast.engine.lease;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.internal.LeasePart;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lease as the application gets it. The engine refers to it only weakly, and so the watchdog finds out when the
 * application has dropped it without closing it.
 */
public final class LeaseHandle implements Lease, LeasePart.Whole {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    private final Tracker tracker;

    private LeaseHandle(AbstractLease lease) {
        tracker = new Tracker(this, lease);
    }

    /** Returns the handle that a blocking call returns. */
    public static Lease taken(AbstractLease lease) {
        LeaseHandle handle = untaken(lease);
        handle.take();
        Tracker tracker = lease.firstPart().tracker;
        if (tracker != null) {
            lease.reportTaken(() -> tracker.refersTo(null) && !lease.isValid());
        }
        return handle;
    }

    /** Returns a handle that counts as taken only once it has been asked for or used. */
    static LeaseHandle untaken(AbstractLease lease) {
        LeaseHandle handle = new LeaseHandle(lease);
        // A lease with an owner id is meant to be dropped, and released by that id.
        if (lease.firstPart().owner.settings.ownerId() == null) {
            lease.firstPart().tracker = handle.tracker;
        }
        return handle;
    }

    /** Returns the engine's own lease if this is a handle, and else what it is given. */
    public static Lease unwrap(Lease lease) {
        return lease instanceof LeaseHandle handle ? handle.take() : lease;
    }

    @Override
    public String name() {
        return take().name();
    }

    @Override
    public String id() {
        return take().id();
    }

    @Override
    public long token() {
        return take().token();
    }

    @Override
    public long token(String name) {
        return take().token(name);
    }

    @Override
    public boolean isValid() {
        return take().isValid();
    }

    @Override
    public void checkValid() {
        take().checkValid();
    }

    @Override
    public Duration remaining() {
        return take().remaining();
    }

    @Override
    public void onLost(Consumer<LeaseLoss> listener) {
        take().onLost(listener);
    }

    @Override
    public void extend(Duration time) {
        take().extend(time);
    }

    @Override
    public void close() {
        take().close();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return take().closeAsync();
    }

    @Override
    public void closeAfter(Duration time) {
        take().closeAfter(time);
    }

    @Override
    public List<LeasePart> parts() {
        return take().parts();
    }

    @Override
    public String toString() {
        return take().toString();
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isFor(AbstractLease lease) {
        return tracker.lease == lease;
    }

    AbstractLease take() {
        try {
            if (!tracker.taken) {
                tracker.taken = true;
            }
            return tracker.lease;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** What the engine knows of a handle. */
    static final class Tracker extends WeakReference<LeaseHandle> {
        private final AbstractLease lease;
        private volatile boolean taken;

        private Tracker(LeaseHandle handle, AbstractLease lease) {
            super(handle);
            this.lease = lease;
        }

        /** Acts on a handle that has been dropped, and tells whether it has been. */
        boolean handleDropped() {
            if (!refersTo(null) || lease.hasEnded()) {
                return false;
            }
            // Whoever took it may be working under it, and a fixed lease may be meant to run out.
            boolean stays = taken || lease.firstPart().isFixed();
            String advice = stays
                    ? "The lease on lock {} was dropped without being closed, and stays held. Close every lease."
                    : "The lease on lock {} was granted to a future that nobody waits for, and is released. Cancel a future that you give up on.";
            lease.context.callbacks.log(() -> log.warn(advice, lease.quotedNames()));
            if (!stays) {
                var unused = lease.startRelease();
            }
            return true;
        }
    }
}
