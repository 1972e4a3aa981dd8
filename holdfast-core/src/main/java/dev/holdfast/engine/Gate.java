package dev.holdfast.engine;

import dev.holdfast.LeaseLoss;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * All that one client has going on under one name: its waiters, its bid and its grant. Each task changes some of that,
 * and {@link #afterTask()} then does whatever follows. A gate with nothing left to do removes itself.
 *
 * <p>A call that {@linkplain Terms#needsOwnPlace needs a place of its own} has a gate to itself.
 */
final class Gate extends Mailbox {
    final Engine engine;
    final String name;
    /** What the engine finds it by: the name, or for a single call's gate the serial of its bid. */
    final Object key;

    private @Nullable WaitLine line;
    private @Nullable Bid bid;
    private @Nullable Grant grant;
    private int releasesUnderWay;
    /** Whether the grant is kept although its lease has been released. */
    private boolean lingering;

    private boolean retired;

    Gate(Engine engine, String name, Object key) {
        this.key = key;
        this.engine = engine;
        this.name = name;
    }

    @Override
    Scheduler scheduler() {
        return engine.scheduler;
    }

    void join(Waiter waiter) {
        if (retired || engine.isClosed()) {
            engine.enqueue(waiter);
        } else if (!waiter.outcome.isDone() && !resumes(waiter)) {
            if (line == null) {
                line = new WaitLine(this);
            }
            line.add(waiter, grant != null);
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

    void renewNow() {
        if (grant != null) {
            grant.renewNow();
        }
    }

    /** Takes the grant that the bid won on behalf of {@code bidder}, who may have left since. */
    void won(Grant won, Answer.Granted answer, Waiter bidder) {
        long now = scheduler().now();
        bid = null;
        grant = won;
        if (answer.spareTokens() > 0 && line != null) {
            won.turn = new Turn(this, answer, line.size(), now);
        }
        for (Waiter next = firstWaiter();
                next != null && (next == bidder || won.canPassTo(next));
                next = firstWaiter()) {
            leave(next);
            if (won.issueLease(next, answer.token(), next == bidder && answer.spareTokens() == 0, now)) {
                if (won.turn != null) {
                    won.turn.servedInOrder(next);
                }
                return;
            }
        }
        giveBack(won);
    }

    /** Passes the lock on, now that its holder has let go, and completes {@code done} when the holder may go on. */
    void released(HeldLease lease, CompletableFuture<Boolean> done) {
        if (keep(lease.grant)) {
            done.complete(true);
        } else {
            giveBack(lease.grant).report(done, lease.grant.deadline());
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

    /** Tells whether this is the present turn, and it is not over. */
    boolean isIn(Turn turn) {
        return grant != null && grant.turn == turn && turn.isOpen(scheduler().now());
    }

    void releaseEnded() {
        releasesUnderWay--;
    }

    void revoked(String grantId, long token, String explanation) {
        if (grant != null
                && engine.idOf(grant.serial).equals(grantId)
                && (token == 0 || token == grant.lease().token())) {
            grant.gone(LeaseLoss.Reason.REVOKED, explanation);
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
        if (lingering && grant != null && !keep(grant)) {
            giveBack(grant);
        }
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

    /** Keeps a grant whose lease was released, for a looping thread or the next waiter. False means neither. */
    private boolean keep(Grant released) {
        long now = scheduler().now();
        Turn turn = released.turn;
        lingering = false;
        if (turn == null || !turn.isOpen(now) || now >= released.deadline() || engine.isClosed()) {
            return false;
        }
        lingering = (line == null || !line.hasOverdue()) && turn.keepsForLooper(line != null && line.size() > 0, now);
        if (lingering) {
            return true;
        }
        for (Waiter next = firstWaiter();
                next != null && turn.isOpen(now) && released.canPassTo(next);
                next = firstWaiter()) {
            leave(next);
            if (released.issueLease(next, turn.takeToken(), false, now)) {
                turn.servedInOrder(next);
                return true;
            }
        }
        return false;
    }

    /** Gives a lingering grant back to the thread that it was kept for, if this is that thread. */
    private boolean resumes(Waiter waiter) {
        Grant kept = lingering ? grant : null;
        Turn turn = kept == null ? null : kept.turn;
        if (kept == null || turn == null || !kept.canPassTo(waiter)) {
            return false;
        }
        long now = scheduler().now();
        if (now >= kept.deadline() || !turn.isKeptFor(waiter, now)) {
            return false;
        }
        lingering = !kept.issueLease(waiter, turn.takeToken(), false, now);
        return true;
    }

    private @Nullable Waiter firstWaiter() {
        return line == null || engine.isClosed() ? null : line.first();
    }
}
