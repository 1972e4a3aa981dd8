package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that one client has going on under one name: its waiters, its bid and its grant. Each task changes some of that,
 * and {@link #afterTask()} then does whatever follows. A gate with nothing left to do removes itself.
 */
final class Gate extends Mailbox {
    final Engine engine;
    final String name;

    private @Nullable WaitLine line;
    private @Nullable Bid bid;
    private @Nullable Grant grant;
    private int releasesUnderWay;
    private boolean retired;

    Gate(Engine engine, String name) {
        this.engine = engine;
        this.name = name;
    }

    @Override
    Scheduler scheduler() {
        return engine.scheduler;
    }

    /** Posts a task at the given time. It may run even if the timer is cancelled. */
    Scheduler.Timer at(long time, Runnable task) {
        return engine.scheduler.at(time, () -> post(task));
    }

    /** Posts the store's reply when it comes. */
    <T> void await(CompletableFuture<T> reply, Consumer<T> onAnswer, Consumer<Throwable> onFailure) {
        var unused = reply.handle((answer, failure) -> {
            post(failure == null ? () -> onAnswer.accept(answer) : () -> onFailure.accept(Errors.unwrap(failure)));
            return null;
        });
    }

    void join(Waiter waiter) {
        if (retired || engine.isClosed()) {
            engine.enqueue(waiter);
        } else if (!waiter.outcome.isDone()) {
            if (line == null) {
                line = new WaitLine(this);
            }
            line.add(waiter);
        }
    }

    void leave(Waiter waiter) {
        if (line != null) {
            line.remove(waiter);
        }
    }

    void wake() {
        if (bid != null) {
            bid.wake();
        }
    }

    /** Takes the grant that the bid won on behalf of {@code bidder}, who may have left since. */
    void won(Grant won, Waiter bidder) {
        bid = null;
        grant = won;
        if (!issueLease(won, bidder)) {
            giveBack(won);
        }
    }

    /** Passes the lock on, now that its holder has let go, and completes {@code done} when the holder may go on. */
    void released(HeldLease lease, CompletableFuture<Boolean> done) {
        Grant released = lease.grant;
        if (released.canHandOff() && issueLease(released, null)) {
            done.complete(true);
        } else {
            giveBack(released).report(done, released.deadline());
        }
    }

    /** Returns the grant to the store and lets the waiters bid. */
    Release giveBack(Grant ended) {
        ended.stop();
        grant = null;
        return giveBack(ended.serial, ended.lapsesBy());
    }

    Release giveBack(long serial, long lapsesBy) {
        releasesUnderWay++;
        Release release = new Release(this, engine.idOf(serial), lapsesBy);
        release.send();
        return release;
    }

    void releaseEnded() {
        releasesUnderWay--;
    }

    void revoked(String grantId) {
        if (grant != null && engine.idOf(grant.serial).equals(grantId)) {
            grant.gone(LeaseLoss.Reason.REVOKED);
        }
    }

    void failWaiters() {
        if (line != null) {
            line.failAll(waiter -> Errors.closed(name));
        }
    }

    void endLease(LeaseLoss.Reason reason) {
        if (grant != null) {
            grant.lease().lose(reason);
        }
    }

    @Override
    void afterTask() {
        if (line != null) {
            serve(line);
        }
        if (line == null && grant == null && releasesUnderWay == 0 && !retired) {
            retired = true;
            engine.remove(this);
        }
    }

    private void serve(WaitLine waiting) {
        if (grant != null && waiting.hasOverdue() && grant.lease().isValid()) {
            waiting.heldLocally(grant.describe());
        }
        Waiter first = waiting.first();
        if (bid != null && bid.isSpent(first)) {
            bid.withdraw();
            bid = null;
        }
        if (first == null && bid == null) {
            line = null;
        } else if (first != null && grant == null) {
            if (bid == null) {
                bid = new Bid(this, waiting);
            }
            bid.press(first);
        }
    }

    /** Gives the first waiter that still wants it a lease on the grant, and tells whether there was one. */
    private boolean issueLease(Grant granted, @Nullable Waiter recorded) {
        for (Waiter next = firstWaiter(); next != null; next = firstWaiter()) {
            if (next != recorded && !granted.canPassTo(next)) {
                return false;
            }
            leave(next);
            if (granted.issueLease(next, next == recorded)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Waiter firstWaiter() {
        return line == null || engine.isClosed() ? null : line.first();
    }
}
