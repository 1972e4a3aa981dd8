package dev.holdfast.engine;

import static java.util.Objects.requireNonNull;

import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The store's record that this client holds a name, and the watchdog that keeps it alive. It backs one lease at a time:
 * first the bidder's, then, for a short turn, those of other local waiters, each with the next reserved token.
 */
final class Grant implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Grant.class);

    /** How long the store's record may name a holder that has handed the lock on. */
    private static final long RECORD_LAG = 50 * Terms.MILLI;

    private static final long MIN_RETRY = 20 * Terms.MILLI;

    final Gate gate;
    final long serial;

    private final Terms terms;
    /** Absent if the grant may not be handed on. */
    @Nullable
    Turn turn;

    private @Nullable HeldLease lease;
    /** Whether the store's record names the present lease, as the grant's last. */
    private boolean recorded;

    private volatile long deadline;
    private long renewAt;
    /** The end of a term for which the store has not vouched in full, or zero. */
    private long owedUntil;

    private int failures;
    private boolean stopped;
    private long timerAt = Scheduler.NEVER;
    private long timer;

    Grant(Gate gate, long serial, String id, Terms terms, long sentAt) {
        this.gate = gate;
        this.serial = serial;
        this.terms = terms;
        renewAt = terms.renewalAfter(sentAt);
        deadline = countOn(id, sentAt, terms.lease());
    }

    long now() {
        return gate.scheduler().now();
    }

    long deadline() {
        return deadline;
    }

    /** Returns a time by which the store has dropped the grant, even if a renewal is still on its way. */
    long lapsesBy() {
        return Math.max(deadline, now()) + terms.lease();
    }

    HeldLease lease() {
        return requireNonNull(lease);
    }

    boolean canPassTo(Waiter waiter) {
        return terms.allowsHandOff() && waiter.terms.allowsHandOff() && terms.lease() == waiter.terms.lease();
    }

    /** Offers the waiter a lease, and tells whether it took it. */
    boolean issueLease(Waiter waiter, long token, boolean isRecorded, long now) {
        HeldLease offered = new HeldLease(this, waiter, token, now);
        if (!waiter.outcome.complete(new Waiter.Won(offered))) {
            return false;
        }
        waiter.watch.leaseBegan();
        lease = offered;
        recorded = isRecorded;
        if (!recorded) {
            renewAt = Math.min(renewAt, now + RECORD_LAG);
        }
        if (nextCheck() < timerAt) {
            setTimer();
        }
        return true;
    }

    Holder describe() {
        HeldLease held = lease();
        long now = now();
        Instant since = gate.engine.wallTimeOf(held.since);
        return new Holder(
                new Holder.Entry(gate.engine.idOf(serial), held.claimant, terms.share(), held.token(), 0, since),
                Optional.of(Duration.ofNanos(Math.max(0, deadline - now))));
    }

    /** Asks the store, once, to keep the grant for at least {@code length}. */
    void extend(HeldLease asker, long length, CompletableFuture<Boolean> done) {
        if (!asker.isValid()) {
            done.complete(false);
            return;
        }
        long sentAt = now();
        String id = gate.engine.idOf(serial);
        gate.await(
                renew(id, length),
                held -> {
                    answered(id, held, sentAt, length);
                    done.complete(held);
                },
                done::completeExceptionally);
    }

    /** Notes that the grant has been taken away, so that it is neither relied on nor handed on. */
    void gone(Reason reason, String explanation) {
        turn = null;
        lease().lose(reason, explanation);
    }

    void renewNow() {
        renewAt = Math.min(renewAt, now());
        setTimer();
    }

    void stop() {
        stopped = true;
        cancelTimer();
    }

    /** The timer's task. */
    @Override
    public void run() {
        gate.post(this::check);
    }

    private void check() {
        if (stopped || now() < timerAt) {
            return;
        }
        timerAt = Scheduler.NEVER;
        if (lease().ownerHasDied()) {
            lease().lose(Reason.OWNER_THREAD_DIED);
        }
        if (!lease().isValid()) {
            // What ended the lease has posted the next step. If that is a hand-off, it sets the timer again.
            return;
        }
        long now = now();
        if (now >= renewAt) {
            String id = gate.engine.idOf(serial);
            long length = Math.max(terms.renewed() ? terms.lease() : 0, owedUntil - now);
            if (length > 0) {
                // Usually the next regular renewal, so that a prompt answer need not move the timer.
                renewAt = Math.min(terms.renewalAfter(now), now + Math.max((deadline - now) / 3 * 2, MIN_RETRY));
                gate.await(renew(id, length), held -> answered(id, held, now, length), this::renewalFailed);
            } else {
                // A fixed lease can vanish too. Asking for less than is left finds that out, and lengthens nothing.
                renewAt = now + terms.interval();
                gate.await(renew(id, Math.max((deadline - now) / 2, 1)), this::looked, this::retrySoon);
            }
        }
        setTimer();
    }

    private CompletableFuture<Boolean> renew(String id, long length) {
        // The store is about to name this holder for good, and a next one did not ask for an extended grant.
        turn = null;
        HeldLease held = lease();
        Renewal.Successor successor = recorded
                ? null
                : new Renewal.Successor(held.claimant, held.token(), (now() - held.since) / Terms.MILLI);
        return gate.engine.store.renew(new Renewal(gate.name, id, Terms.millis(length), successor));
    }

    private void answered(String id, boolean held, long sentAt, long length) {
        if (stopped) {
            return;
        }
        lease().watch.renewalEnded(held);
        if (!held) {
            gone(Reason.GONE_FROM_STORE, "");
        } else if (lease().isValid()) {
            failures = 0;
            recorded |= sentAt > lease().since;
            if (length >= terms.lease() && recorded) {
                renewAt = terms.renewalAfter(sentAt);
            }
            deadline = Math.max(deadline, countOn(id, sentAt, length));
            setTimer();
        }
    }

    private void looked(boolean held) {
        failures = 0;
        if (!held && !stopped && lease().isValid()) {
            gone(Reason.GONE_FROM_STORE, "");
        }
    }

    /** Returns the deadline that an answer supports. If the store vouches for less than was asked, it is asked again. */
    private long countOn(String id, long sentAt, long length) {
        long asked = sentAt + length;
        long sure = Math.min(asked, gate.engine.store.keptUntil(id)) - sentAt;
        if (sure < length) {
            owedUntil = Math.max(owedUntil, asked);
            renewAt = Math.min(renewAt, sentAt + Math.max(sure / 3, MIN_RETRY));
        } else if (asked >= owedUntil) {
            owedUntil = 0;
        }
        return Terms.deadline(sentAt, sure);
    }

    private void renewalFailed(Throwable failure) {
        if (!stopped) {
            lease().watch.renewalEnded(false);
            retrySoon(failure);
        }
    }

    private void retrySoon(Throwable failure) {
        if (!stopped) {
            log.debug("A renewal failed and will be tried again", failure);
            renewAt = Math.min(renewAt, now() + Engine.backOff(failures++));
            setTimer();
        }
    }

    private long nextCheck() {
        return Math.min(Math.min(renewAt, deadline), lease().maxHoldEnds());
    }

    private void setTimer() {
        if (timerAt != nextCheck()) {
            cancelTimer();
            timerAt = nextCheck();
            timer = gate.scheduler().set(timerAt, this);
        }
    }

    private void cancelTimer() {
        if (timerAt != Scheduler.NEVER) {
            gate.scheduler().cancel(timerAt, timer);
            timerAt = Scheduler.NEVER;
        }
    }
}
