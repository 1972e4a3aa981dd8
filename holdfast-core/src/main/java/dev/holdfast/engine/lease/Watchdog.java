package dev.holdfast.engine.lease;

import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one {@link Grant} alive. Its timer calls {@link #check()}, which ends a lease whose time is up or whose owner has
 * died, and otherwise sends the renewal. The answer goes to {@link #renewed}, which moves the deadline.
 */
public final class Watchdog implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Watchdog.class);

    /** How long the store's record may name a holder that has handed the lock on. */
    private static final long RECORD_LAG = 50 * Scheduler.MILLI;

    private static final long MIN_RETRY = 20 * Scheduler.MILLI;

    private final Grant grant;
    private volatile long deadline;
    private long renewAt;
    /** The end of a lease for which the store has not vouched in full, or zero. */
    private long owedUntil;
    /** Whether the store's record names the present lease, as the grant's last. */
    private boolean recorded;

    private int failures;
    private boolean stopped;
    private long timerAt = Scheduler.NEVER;
    private long timer;

    Watchdog(Grant grant, long sentAt, Validity validity) {
        this.grant = grant;
        renewAt = grant.settings.renewalAfter(sentAt);
        deadline = deadlineFor(sentAt, grant.settings.lease(), validity);
    }

    long deadline() {
        return deadline;
    }

    void leaseStarted(boolean isRecorded) {
        recorded = isRecorded;
        if (!recorded) {
            renewAt = Math.min(renewAt, grant.lease().since + RECORD_LAG);
        }
        if (nextCheck() < timerAt) {
            setTimer();
        }
    }

    /** Asks the store, once, to keep the grant for at least {@code length}. */
    void extend(HeldLease asker, long length, CompletableFuture<Boolean> done) {
        if (!asker.isValid()) {
            done.complete(false);
            return;
        }
        long sentAt = grant.now();
        grant.host.await(
                send(length),
                validity -> {
                    renewed(validity, sentAt, length);
                    done.complete(validity.held());
                },
                done::completeExceptionally);
    }

    /** Has a grant that came unasked, and so for a short time only, lengthened unless it is released first. */
    public void confirmSoon() {
        renewAt = Math.min(renewAt, grant.now() + RECORD_LAG);
    }

    public void renewNow() {
        renewAt = Math.min(renewAt, grant.now());
        setTimer();
    }

    /** Starts afresh with a renewal, because its timer or its last renewal may have been lost to an error. */
    public void restart() {
        if (!stopped) {
            cancelTimer();
            renewNow();
        }
    }

    public void stop() {
        stopped = true;
        cancelTimer();
    }

    /** The timer's task. */
    @Override
    public void run() {
        grant.host.post(this::check);
    }

    private void check() {
        if (stopped || grant.now() < timerAt) {
            return;
        }
        timerAt = Scheduler.NEVER;
        grant.lease().checkOwner();
        if (!grant.lease().isValid()) {
            // What ended the lease has posted the next step. If that is a hand-off, it sets the timer again.
            return;
        }
        long now = grant.now();
        if (now >= renewAt) {
            renew(now);
        }
        setTimer();
    }

    private void renew(long now) {
        LeaseSettings settings = grant.settings;
        long length = Math.max(settings.renewed() ? settings.lease() : 0, owedUntil - now);
        if (length > 0) {
            // Usually the next regular renewal, so that a prompt answer need not move the timer.
            renewAt = Math.min(settings.renewalAfter(now), now + Math.max((deadline - now) / 3 * 2, MIN_RETRY));
            grant.host.await(send(length), validity -> renewed(validity, now, length), this::renewalFailed);
        } else {
            // A fixed lease can vanish too. Asking for less than is left finds that out, and lengthens nothing.
            renewAt = now + settings.interval();
            grant.host.await(send(Math.max((deadline - now) / 2, 1)), this::fixedLeaseChecked, this::retrySoon);
        }
    }

    private CompletableFuture<Validity> send(long length) {
        // The store is about to name this holder for good, and a next one did not ask for an extended grant.
        grant.host.endTurn();
        return grant.host.context.store.renew(renewalFor(length));
    }

    /** Returns a request to keep the grant for this long, which names its holder if the store does not know that one. */
    public Renewal renewalFor(long length) {
        HeldLease held = grant.lease();
        Renewal.Successor successor = recorded
                ? null
                : new Renewal.Successor(
                        held.owner.claimant, held.token(), (grant.now() - held.since) / Scheduler.MILLI);
        return new Renewal(grant.host.name, grant.id(), LeaseSettings.millis(length), successor);
    }

    private void renewed(Validity validity, long sentAt, long length) {
        if (stopped) {
            return;
        }
        HeldLease lease = grant.lease();
        lease.owner.watch.renewalEnded(validity.held());
        if (!validity.held()) {
            grant.gone(Reason.GONE_FROM_STORE, "");
        } else if (lease.isValid()) {
            failures = 0;
            recorded |= sentAt > lease.since;
            if (length >= grant.settings.lease() && recorded) {
                renewAt = grant.settings.renewalAfter(sentAt);
            }
            deadline = Math.max(deadline, deadlineFor(sentAt, length, validity));
            setTimer();
        }
    }

    private void fixedLeaseChecked(Validity validity) {
        failures = 0;
        if (!validity.held() && !stopped && grant.lease().isValid()) {
            grant.gone(Reason.GONE_FROM_STORE, "");
        }
    }

    /** Returns the deadline that an answer supports. If the store vouches for less than was asked, it is asked again. */
    private long deadlineFor(long sentAt, long length, Validity validity) {
        long asked = sentAt + length;
        long sure = Math.min(length, validity.nanos());
        if (sure < length) {
            owedUntil = Math.max(owedUntil, asked);
            renewAt = Math.min(renewAt, sentAt + Math.max(sure / 3, MIN_RETRY));
        } else if (asked >= owedUntil) {
            owedUntil = 0;
        }
        return LeaseSettings.deadline(sentAt, sure);
    }

    private void renewalFailed(Throwable failure) {
        if (!stopped) {
            grant.lease().owner.watch.renewalEnded(false);
            retrySoon(failure);
        }
    }

    private void retrySoon(Throwable failure) {
        if (!stopped) {
            if (log.isDebugEnabled()) {
                grant.host.context.callbacks.log(() -> log.debug("A renewal failed and will be tried again", failure));
            }
            renewAt = Math.min(renewAt, grant.now() + StoreQueries.backOff(failures++));
            setTimer();
        }
    }

    private long nextCheck() {
        return Math.min(Math.min(renewAt, deadline), grant.lease().maxHoldEnds());
    }

    private void setTimer() {
        if (timerAt != nextCheck()) {
            cancelTimer();
            timerAt = nextCheck();
            timer = grant.host.scheduler().set(timerAt, this, true);
        }
    }

    private void cancelTimer() {
        if (timerAt != Scheduler.NEVER) {
            grant.host.scheduler().cancel(timerAt, timer);
            timerAt = Scheduler.NEVER;
        }
    }
}
