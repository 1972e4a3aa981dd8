package dev.holdfast.engine;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import org.jspecify.annotations.Nullable;

/**
 * One request at the store, on behalf of whoever is first in a gate's line. It is repeated under the same id when the
 * store wakes it, when its timer is due and after a failure, until it wins or is withdrawn.
 */
final class Bid {
    final long serial;

    private final Gate gate;
    private final WaitLine line;

    private boolean inFlight;
    private boolean due = true;
    private boolean queued;
    /** The waiter on whose terms a request failed, and so may have been granted or may yet be. */
    private @Nullable Waiter inDoubtFor;

    private long ticket;
    private int failures;
    private Scheduler.@Nullable Timer timer;

    Bid(Gate gate, WaitLine line) {
        this.gate = gate;
        this.line = line;
        this.serial = gate.key instanceof Long own ? own : gate.engine.nextSerial();
    }

    /** Tells whether the bid is of no use to the waiter that is now first, if there is one. */
    boolean isSpent(@Nullable Waiter first) {
        return !inFlight && (first == null || (inDoubtFor != null && inDoubtFor != first));
    }

    void wake() {
        due = true;
    }

    /** Asks the store, if there is a reason to. After a failure an overdue waiter, too, sits out the back-off. */
    void press(Waiter first) {
        if (inFlight || !(due || (line.hasOverdue() && failures == 0))) {
            return;
        }
        cancelTimer();
        inFlight = true;
        due = false;
        int spareTokens = Turn.tokensWanted(first, line.size(), queued);
        Request request = new Request(
                gate.name,
                gate.engine.idOf(serial),
                Terms.millis(first.terms.lease()),
                first.claimant,
                first.terms.share(),
                line.hasPatient(),
                ticket,
                spareTokens,
                first.terms.beside());
        Attempt attempt =
                new Attempt(first, request, line.requestSent(), gate.scheduler().now());
        gate.await(
                gate.engine.store.acquire(request),
                answer -> answered(attempt, answer),
                failure -> failed(attempt, failure));
    }

    /** Takes back whatever the store may have under this id. */
    void withdraw() {
        cancelTimer();
        if (inDoubtFor != null) {
            gate.giveBack(serial, gate.scheduler().now() + inDoubtFor.terms.lease());
        } else if (queued) {
            gate.giveBack(serial, gate.scheduler().now() + Store.PLACE_MILLIS * Terms.MILLI);
        }
    }

    private void answered(Attempt attempt, Answer answer) {
        inFlight = false;
        if (answer instanceof Answer.Granted granted) {
            Grant grant = new Grant(gate, serial, attempt.request.id(), attempt.waiter.terms, attempt.sentAt);
            if (gate.scheduler().now() < grant.deadline()) {
                line.storeAnswered();
                gate.won(grant, granted, attempt.waiter);
            } else {
                failed(attempt, new StoreUnavailableException("the grant arrived after its lease had run out"));
            }
        } else if (answer instanceof Answer.Refused refused) {
            queued = attempt.request.queue();
            failures = 0;
            ticket = refused.ticket();
            if (queued) {
                line.queued(attempt.waiter, serial);
            }
            line.refused(attempt.number, refused.holder());
            // A waiter that came meanwhile needs a place, or nothing would wake it.
            due |= !queued;
            if (!due) {
                retryIn(refused.retryMillis() * Terms.MILLI);
            }
        }
    }

    private void failed(Attempt attempt, Throwable failure) {
        inFlight = false;
        if (!(failure instanceof NotSentException)) {
            inDoubtFor = attempt.waiter;
        }
        line.storeFailed(attempt.sentAt, failure);
        retryIn(Engine.backOff(failures++));
    }

    private void retryIn(long delay) {
        timer = gate.at(gate.scheduler().now() + delay, this::wake);
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    private record Attempt(Waiter waiter, Request request, long number, long sentAt) {}
}
