package dev.holdfast.engine.acquire;

import dev.holdfast.ConfigurationException;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.RunningTimer;
import dev.holdfast.util.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The callers in one client that wait for one name, in order of arrival, and the rules that end their waits.
 *
 * <p>A waiter whose time is up is not sent away at once, because only the store can tell busy from unreachable. It
 * becomes overdue, and the answer to the next request decides.
 */
final class WaiterQueue {
    private final LocalLock lock;
    private Set<Waiter> waiters = new LinkedHashSet<>(4);
    private Set<Waiter> overdue = new LinkedHashSet<>(2);

    private long requestsSent;
    private long outageSince = Scheduler.NEVER;
    private @Nullable Throwable lastFailure;

    WaiterQueue(LocalLock lock) {
        this.lock = lock;
    }

    int size() {
        return waiters.size();
    }

    @Nullable
    Waiter first() {
        return waiters.isEmpty() ? null : waiters.iterator().next();
    }

    boolean hasOverdue() {
        return !overdue.isEmpty();
    }

    /** Tells whether anyone will still be waiting after the next refusal. */
    boolean hasWaiterWithTimeLeft() {
        return waiters.size() > overdue.size();
    }

    void add(Waiter waiter, boolean heldLocally) {
        if (heldLocally || !waiters.isEmpty()) {
            reportIfLong(waiter);
        }
        if (waiters.add(waiter)) {
            lock.context.pendingCalls.add();
            startWaitTimer(waiter);
        }
    }

    /** Takes out a waiter whose wait has ended, and tells its caller. It goes last, so that {@link #recover} finds it. */
    void remove(Waiter waiter) {
        overdue.remove(waiter);
        waiter.cancelTimer();
        if (waiter.reported) {
            lock.locks.longWaits.changed(waiter);
        }
        waiter.announce();
        if (waiters.remove(waiter)) {
            lock.context.pendingCalls.remove();
        }
    }

    /** Finishes with the waiters that have ended, and gives the others the timers that they may lack. */
    void recover() {
        // A removal that ran out of stack has left its element linked, but uncounted and beyond a second removal.
        waiters = new LinkedHashSet<>(waiters);
        overdue = new LinkedHashSet<>(overdue);
        for (Waiter waiter : List.copyOf(waiters)) {
            if (waiter.hasEnded()) {
                remove(waiter);
            } else if (waiter.timer == null) {
                startWaitTimer(waiter);
            }
        }
    }

    /** Notes that the store's queue is about to show this waiter, under the request that has this serial. */
    void takingPlace(Waiter waiter, long request) {
        if (waiter.request != request) {
            waiter.request = request;
            if (waiter.reported) {
                lock.locks.longWaits.changed(waiter);
            }
        }
    }

    void placeTaken(Waiter waiter) {
        if (waiter.holds != null && waiters.contains(waiter)) {
            reportIfLong(waiter);
        }
    }

    /** Notes that a request is being sent, and returns its number. */
    long requestSent() {
        return ++requestsSent;
    }

    /** Ends the waits that had run out before this request was sent. */
    void refused(long request, @Nullable Holder holder) {
        storeAnswered();
        while (!overdue.isEmpty() && overdue.iterator().next().overdueAfter < request) {
            end(overdue.iterator().next(), new Waiter.Busy(holder));
        }
    }

    /** Ends the waits that have run out, because this client itself holds the lock. */
    void heldLocally(Holder holder) {
        refused(Long.MAX_VALUE, holder);
    }

    void storeAnswered() {
        outageSince = Scheduler.NEVER;
        lastFailure = null;
    }

    /** Ends the waits that this failure makes hopeless. */
    void storeFailed(long sentAt, Throwable failure) {
        if (failure instanceof ConfigurationException) {
            failAll(waiter -> Errors.storeFailure("take", lock.name, failure));
            return;
        }
        lastFailure = failure;
        if (failure instanceof NotSentException) {
            List.copyOf(overdue).forEach(this::failUnreachable);
        }
        outageSince = Math.min(outageSince, sentAt);
        long tooLongSince = lock.scheduler().now() - lock.context.outageLimit;
        if (outageSince <= tooLongSince) {
            waiters.stream()
                    .takeWhile(waiter -> waiter.since <= tooLongSince)
                    .filter(waiter -> waiter.until == Scheduler.NEVER)
                    .toList()
                    .forEach(this::failUnreachable);
        }
    }

    void failAll(Function<Waiter, RuntimeException> error) {
        for (Waiter waiter : List.copyOf(waiters)) {
            end(waiter, new Waiter.Failed(error.apply(waiter)));
        }
    }

    private void reportIfLong(Waiter waiter) {
        if (!waiter.reported && waiter.until != waiter.since) {
            waiter.reported = true;
            lock.locks.longWaits.add(waiter);
        }
    }

    private void startWaitTimer(Waiter waiter) {
        if (waiter.until == waiter.since) {
            runOut(waiter);
        } else if (waiter.until != Scheduler.NEVER) {
            waiter.timer = lock.at(waiter.until, () -> {
                runOut(waiter);
                lock.advance();
            });
        }
    }

    private void runOut(Waiter waiter) {
        if (waiters.contains(waiter)) {
            waiter.overdueAfter = requestsSent;
            overdue.add(waiter);
            waiter.cancelTimer();
            waiter.timer = RunningTimer.start(
                    lock.scheduler(),
                    ClientContext.ANSWER_WAIT,
                    () -> lock.post(() -> {
                        failUnreachable(waiter);
                        lock.advance();
                    }));
        }
    }

    private void failUnreachable(Waiter waiter) {
        end(waiter, new Waiter.Failed(Errors.storeFailure("take", lock.name, lastFailure)));
    }

    private void end(Waiter waiter, Waiter.Outcome outcome) {
        waiter.decide(outcome);
        remove(waiter);
    }
}
