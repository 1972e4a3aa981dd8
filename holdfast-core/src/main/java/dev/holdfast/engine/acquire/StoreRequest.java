package dev.holdfast.engine.acquire;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.lease.Grant;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Request;
import dev.holdfast.util.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * One request at the store, on behalf of whoever is first in a local lock's queue. It is repeated under the same id when the
 * store wakes it, when its timer is due and after a failure, until it wins or is withdrawn.
 */
final class StoreRequest {
    /** How long it goes on trying to give up a place in the queue. One that stays lapses by itself. */
    private static final long WITHDRAWAL_LIMIT = 1500 * Scheduler.MILLI;

    private final long serial;

    private final LocalLock lock;
    private final WaiterQueue queue;

    private boolean inFlight;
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
    }

    /** Tells whether the request is of no use to the waiter that is now first, if there is one. */
    boolean isSpent(@Nullable Waiter first) {
        return !inFlight && (first == null || (inDoubtFor != null && inDoubtFor != first));
    }

    void wake() {
        due = true;
        lock.advance();
    }

    /** Asks the store, if there is a reason to. After a failure an overdue waiter, too, sits out the back-off. */
    void sendIfDue(Waiter first) {
        if (inFlight || !(due || (queue.hasOverdue() && failures == 0))) {
            return;
        }
        cancelTimer();
        inFlight = true;
        due = false;
        int spareTokens = Turn.tokensWanted(first, queue.size(), queued);
        Request request = new Request(
                lock.name,
                lock.context.ids.idOf(serial),
                LeaseSettings.millis(first.owner.settings.lease()),
                first.owner.claimant,
                first.owner.settings.share(),
                queue.hasPatient(),
                ticket,
                spareTokens,
                first.owner.settings.beside());
        Attempt attempt = new Attempt(
                first, request, queue.requestSent(), lock.scheduler().now());
        lock.await(
                lock.context.store.acquire(request),
                answer -> answered(attempt, answer),
                failure -> failed(attempt, failure));
    }

    /** Takes back whatever the store may have under this id. */
    void withdraw() {
        cancelTimer();
        if (inDoubtFor != null) {
            lock.giveBack(serial, lock.scheduler().now() + inDoubtFor.owner.settings.lease());
        } else if (queued) {
            lock.giveBack(serial, lock.scheduler().now() + WITHDRAWAL_LIMIT);
        }
    }

    private void answered(Attempt attempt, Answer answer) {
        inFlight = false;
        if (answer instanceof Answer.Granted granted) {
            Grant grant = new Grant(lock, serial, attempt.waiter.owner.settings, attempt.sentAt, granted.validity());
            if (lock.scheduler().now() < grant.deadline()) {
                queue.storeAnswered();
                lock.granted(grant, granted, attempt.waiter);
            } else {
                failed(attempt, new StoreUnavailableException("the grant arrived after its lease had run out"));
            }
        } else if (answer instanceof Answer.Refused refused) {
            queued = attempt.request.queue();
            failures = 0;
            ticket = refused.ticket();
            if (queued) {
                queue.queued(attempt.waiter, serial);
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

    private void failed(Attempt attempt, Throwable failure) {
        inFlight = false;
        if (!(failure instanceof NotSentException)) {
            inDoubtFor = attempt.waiter;
        }
        queue.storeFailed(attempt.sentAt, failure);
        retryIn(StoreQueries.backOff(failures++));
        lock.advance();
    }

    private void retryIn(long delay) {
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
