package dev.holdfast.engine.acquire;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.lease.Grant;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Request;
import dev.holdfast.util.PendingReleases;
import dev.holdfast.util.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request at the store, on behalf of whoever is first in a local lock's queue. It is repeated under the same id when the
 * store wakes it, when its timer is due and after a failure, until it wins or is withdrawn.
 */
final class StoreRequest {
    /** How long it goes on trying to give up a place in the queue. One that stays lapses by itself. */
    private static final long WITHDRAWAL_LIMIT = 1500 * Scheduler.MILLI;

    /** A grant that came unasked with less time left than this is claimed instead, which restarts its lease. */
    private static final long MIN_HANDED_OVER = 500 * Scheduler.MILLI;

    private final long serial;

    private final LocalLock lock;
    private final WaiterQueue queue;

    private final String id;
    private @Nullable Attempt last;
    private boolean inFlight;
    private boolean withdrawn;
    private boolean due = true;
    private boolean queued;
    /** The waiter on whose settings a request failed, and so may have been granted or may yet be. */
    private @Nullable Waiter inDoubtFor;

    private long ticket;
    private int failures;
    private Scheduler.@Nullable Timer timer;

    StoreRequest(LocalLock lock, WaiterQueue queue) {
        this.lock = lock;
        this.queue = queue;
        this.serial = lock.key instanceof Long own ? own : lock.context.ids.nextSerial();
        this.id = lock.context.ids.idOf(serial);
    }

    /** Tells whether the request is of no use to the waiter that is now first, if there is one. */
    boolean isObsolete(@Nullable Waiter first) {
        return !inFlight && (first == null || withdrawn || (inDoubtFor != null && inDoubtFor != first));
    }

    void wake() {
        due = true;
        lock.advance();
    }

    /** Asks the store, if there is a reason to. After a failure an overdue waiter, too, sits out the back-off. */
    void sendIfDue(Waiter first) {
        // The place in the store bears the name of the waiter that it was asked for.
        boolean outdated = queued && last != null && last.waiter != first;
        if (inFlight || !(due || ((outdated || queue.hasOverdue()) && failures == 0))) {
            return;
        }
        if (queue.hasOverdue() && awaitsOwnRelease()) {
            return;
        }
        cancelTimer();
        long number = queue.requestSent();
        Request request = new Request(
                lock.name,
                id,
                LeaseSettings.millis(first.owner.settings.lease()),
                first.owner.claimant,
                first.owner.settings.share(),
                queue.hasWaiterWithTimeLeft(),
                ticket,
                Turn.tokensWanted(first, queue.size(), queued),
                first.owner.settings.beside(),
                // A fixed lease could not make up for the time since this request left.
                first.owner.settings.renewed()
                        ? new Request.HandOff(number, Turn.tokensWanted(first, queue.size(), true))
                        : null);
        if (request.queue()) {
            queue.takingPlace(first, serial);
        }
        Attempt attempt = new Attempt(first, request, number, lock.scheduler().now());
        last = attempt;
        inFlight = true;
        due = false;
        lock.await(
                lock.context.store.acquire(request),
                answer -> answered(attempt, answer),
                failure -> failed(attempt, failure));
    }

    /** Takes a grant that a release has passed on. Unless it answers the last attempt, it is only a wake-up. */
    void handedOver(String grantId, long attempt, Answer.Granted granted) {
        if (id.equals(grantId) && !inFlight && !withdrawn && failures == 0 && last != null && last.number == attempt) {
            Grant grant = grantFor(last, granted);
            if (lock.scheduler().now() + MIN_HANDED_OVER < grant.deadline()) {
                cancelTimer();
                grant.watchdog.confirmSoon();
                lock.granted(grant, granted, last.waiter);
            }
        }
        wake();
    }

    /** Takes back whatever the store may have under this id. */
    void withdraw() {
        withdrawn = true;
        cancelTimer();
        if (inDoubtFor != null) {
            long lease = inDoubtFor.owner.settings.lease();
            lock.giveBack(id, lock.scheduler().now() + lease, new LateRequest(lock.context, lock.name, id, lease));
        } else if (queued) {
            lock.giveBack(id, lock.scheduler().now() + WITHDRAWAL_LIMIT, null);
        }
    }

    /** Takes the last attempt to have failed, because an error has cut off its sending or its answer. */
    void abort(Throwable cause) {
        if (last != null) {
            fail(last, cause);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isAwaited(Attempt attempt) {
        return inFlight && attempt == last;
    }

    private void answered(Attempt attempt, Answer answer) {
        if (!isAwaited(attempt)) {
            return;
        }
        inFlight = false;
        if (answer instanceof Answer.Granted granted) {
            if (granted.spareTokens() > 0) {
                lock.context.roundTrip.observe(lock.scheduler().now() - attempt.sentAt);
            }
            Grant grant = grantFor(attempt, granted);
            if (lock.scheduler().now() < grant.deadline()) {
                queue.storeAnswered();
                lock.granted(grant, granted, attempt.waiter);
            } else {
                fail(attempt, new StoreUnavailableException("the grant arrived after its lease had run out"));
            }
        } else if (answer instanceof Answer.Refused refused) {
            lock.context.roundTrip.observe(lock.scheduler().now() - attempt.sentAt);
            queued = attempt.request.queue();
            failures = 0;
            ticket = refused.ticket();
            if (queued) {
                queue.placeTaken(attempt.waiter);
            }
            queue.refused(attempt.number, refused.holder());
            // A waiter that came meanwhile needs a place, or nothing would wake it.
            due |= !queued;
            if (!due) {
                retryIn(refused.retryMillis() * Scheduler.MILLI);
            }
        }
        lock.advance();
    }

    private Grant grantFor(Attempt attempt, Answer.Granted granted) {
        Grant grant = new Grant(lock, serial, attempt.waiter.owner.settings, attempt.sentAt, granted.validity());
        grant.hasLateRequest = inDoubtFor != null;
        return grant;
    }

    /** Holds back a request whose refusal would end a wait, while this client's own release of the name is under way. */
    private boolean awaitsOwnRelease() {
        PendingReleases releases = lock.locks.backgroundReleases;
        CompletableFuture<?> pending = releases == null ? null : releases.of(lock.name);
        if (pending == null || pending.isDone()) {
            return false;
        }
        lock.await(pending, done -> lock.advance(), never -> {});
        return true;
    }

    private void failed(Attempt attempt, Throwable failure) {
        if (isAwaited(attempt)) {
            fail(attempt, failure);
            lock.advance();
        }
    }

    private void fail(Attempt attempt, Throwable failure) {
        inFlight = false;
        if (!(failure instanceof NotSentException)) {
            inDoubtFor = attempt.waiter;
        }
        queue.storeFailed(attempt.sentAt, failure);
        retryIn(StoreQueries.backOff(failures++));
    }

    private void retryIn(long delay) {
        cancelTimer();
        timer = lock.at(lock.scheduler().now() + delay, this::wake);
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private record Attempt(Waiter waiter, Request request, long number, long sentAt) {}
}
