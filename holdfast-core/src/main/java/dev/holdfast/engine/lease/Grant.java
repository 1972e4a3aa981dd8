package dev.holdfast.engine.lease;

import static java.util.Objects.requireNonNull;

import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.engine.support.RequestIds;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Validity;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The store's record that this client holds a name. It backs one lease at a time: first that of the caller who asked,
 * and then, for a short turn, those of other local waiters. Only its host's mailbox may use it.
 */
public final class Grant {
    final GrantHost host;
    private final RequestIds ids;
    private final long serial;
    public final LeaseSettings settings;
    public final Watchdog watchdog;
    /** Whether an attempt to get it was never answered, and so may yet reach the store. */
    public boolean hasLateRequest;

    private @Nullable HeldLease lease;

    /** Takes the store's answer to a request that left at {@code sentAt}. */
    public Grant(GrantHost host, long serial, LeaseSettings settings, long sentAt, Validity validity) {
        this.host = host;
        this.ids = host.context.ids;
        this.serial = serial;
        this.settings = settings;
        watchdog = new Watchdog(this, sentAt, validity);
    }

    public String id() {
        return ids.idOf(serial);
    }

    /** Returns until when its lease is valid if nothing renews it. Any thread may ask. */
    public long deadline() {
        return watchdog.deadline();
    }

    /** Returns a time by which the store has dropped the grant, even if a renewal is still on its way. */
    public long lapsesBy() {
        return Math.max(deadline(), now()) + settings.lease();
    }

    public HeldLease lease() {
        return requireNonNull(lease);
    }

    public boolean canPassTo(LeaseOwner next) {
        return settings.allowsHandOff() && next.settings.allowsHandOff() && settings.lease() == next.settings.lease();
    }

    public boolean hasLease() {
        return lease != null;
    }

    /**
     * Makes this the grant's lease if {@code taker} accepts it, and has the watchdog keep it alive.
     *
     * @param recorded whether the store's record already names this lease, as the grant's last
     */
    public boolean offer(HeldLease next, Predicate<HeldLease> taker, boolean recorded) {
        if (!taker.test(next)) {
            return false;
        }
        // Before any call, which might fail and leave a lease that the grant does not know.
        lease = next;
        next.owner.watch.leaseBegan();
        watchdog.leaseStarted(recorded);
        return true;
    }

    public Holder describe() {
        HeldLease held = lease();
        Instant since = host.context.wallTimeOf(held.since);
        return new Holder(
                new Holder.Entry(id(), held.owner.claimant, settings.share(), held.token(), 0, since),
                Optional.of(Duration.ofNanos(Math.max(0, deadline() - now()))));
    }

    /** Notes that the grant has been taken away, so that it is neither relied on nor handed on. */
    public void gone(Reason reason, String explanation) {
        host.endTurn();
        lease().lose(reason, explanation);
    }

    public long now() {
        return host.scheduler().now();
    }
}
