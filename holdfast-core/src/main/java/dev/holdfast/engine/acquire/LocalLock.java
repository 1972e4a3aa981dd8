package dev.holdfast.engine.acquire;

import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.engine.lease.Grant;
import dev.holdfast.engine.lease.GrantHost;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.spi.Answer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * All that one client has going on under one name: its waiters, its one request at the store, and its grant. An
 * acquisition is the first three methods of this class:
 *
 * <ol>
 *   <li>{@link #acquire} queues the caller locally;
 *   <li>{@link #askStore} sends a request on behalf of the first in the queue;
 *   <li>{@link #granted} takes the store's grant, and starts the lease.
 * </ol>
 *
 * <p>Every method runs in this lock's mailbox. One that may leave the lock free, or without waiters, ends in {@link
 * #advance}. A call that {@linkplain LeaseSettings#needsOwnPlace needs a place of its own} has a local lock to itself.
 */
final class LocalLock extends GrantHost {
    final LocalLocks locks;
    /** What it is found by: the name, or for a single call's lock the serial of its request. */
    final Object key;

    volatile boolean isElection;

    private @Nullable WaiterQueue queue;
    private @Nullable StoreRequest request;
    private @Nullable Grant grant;
    /** Absent if the grant may not be handed on. */
    private @Nullable Turn turn;
    /** Whether the grant is kept although its lease has been released. */
    private boolean lingering;

    /** A release that has been counted, but may not have been sent. */
    private @Nullable StoreRelease unsent;

    int releasesUnderWay;
    private boolean retired;

    LocalLock(LocalLocks locks, String name, Object key) {
        super(locks.context, name);
        this.locks = locks;
        this.key = key;
    }

    /** Step 1: queues a caller behind this client's others. */
    void acquire(Waiter waiter) {
        if (waiter.hasEnded()) {
            waiter.announce();
        } else if (context.refusesCalls()) {
            waiter.end(new Waiter.Failed(context.refusal(name)));
        } else if (retired) {
            locks.enqueue(waiter);
            return;
        } else if (!resumes(waiter)) {
            if (waiter.owner.kind == LeaseOwner.Kind.CANDIDATE) {
                isElection = true;
            }
            if (queue == null) {
                queue = new WaiterQueue(this);
            }
            queue.add(waiter, grant != null);
        }
        advance();
    }

    /** Step 2: asks the store for the first waiter, unless this client holds the lock. */
    private void askStore(WaiterQueue waiting) {
        Waiter first = waiting.first();
        if (request != null && request.isObsolete(first)) {
            request.withdraw();
            request = null;
        }
        if (first == null && request == null) {
            queue = null;
        } else if (first != null && grant == null) {
            if (request == null) {
                request = new StoreRequest(this, waiting);
            }
            request.sendIfDue(first);
        }
    }

    /** Step 3: starts the lease of {@code asker}, for whom the grant was won, or if it has left, that of the next. */
    void granted(Grant won, Answer.Granted answer, Waiter asker) {
        long now = scheduler().now();
        grant = won;
        turn = answer.spareTokens() > 0 && queue != null ? new Turn(this, answer, queue.size(), now) : null;
        for (Waiter next = firstWaiter();
                next != null && (next == asker || won.canPassTo(next.owner));
                next = firstWaiter()) {
            if (startLease(won, next, answer.token(), next == asker && answer.spareTokens() == 0, now)) {
                if (turn != null) {
                    turn.servedInOrder(next);
                }
                request = null;
                return;
            }
        }
        request = null;
        giveBack(won);
    }

    /** Offers the waiter a lease, and tells whether it took it. */
    private boolean startLease(Grant held, Waiter waiter, long token, boolean recorded, long now) {
        HeldLease lease = new HeldLease(held, waiter.owner, token, now);
        boolean taken = held.offer(lease, offered -> waiter.decide(new Waiter.Won(offered)), recorded);
        if (queue != null) {
            queue.remove(waiter);
        } else {
            waiter.announce();
        }
        return taken;
    }

    /** Does what follows from a change: gives back an idle grant, asks the store, or retires with nothing left to do. */
    void advance() {
        if (lingering && grant != null && !handOn(grant)) {
            giveBack(grant);
        }
        if (queue != null) {
            if (grant != null && queue.hasOverdue() && grant.lease().isValid()) {
                queue.heldLocally(grant.describe());
            }
            askStore(queue);
        }
        if (queue == null && grant == null && releasesUnderWay == 0) {
            retired = true;
            locks.remove(this);
        }
    }

    @Override
    protected void released(HeldLease lease, CompletableFuture<Boolean> intact) {
        boolean delayed = lease.releaseDelay() != null;
        if (!backs(lease) || lingering || (!delayed && handOn(lease.grant))) {
            intact.complete(true);
        } else if (delayed || locks.backgroundReleases == null) {
            giveBack(lease.grant).report(intact, lease.grant.deadline());
        } else {
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            giveBack(lease.grant).report(answer, lease.grant.deadline());
            locks.backgroundReleases.add(name, answer);
            await(answer, lease::noteRelease, never -> {});
            intact.complete(true);
        }
        advance();
    }

    @Override
    protected void lost(HeldLease lease) {
        if (backs(lease)) {
            giveBack(lease.grant);
        }
        advance();
    }

    @Override
    protected void endTurn() {
        turn = null;
    }

    /** Keeps the lease and the waiters, and takes whatever was under way at the store to have failed. */
    @Override
    protected void recover(Throwable cause) {
        turn = null;
        lingering = false;
        if (unsent != null) {
            unsent.sendAgain();
            unsent = null;
        }
        if (grant != null && request != null) {
            // The grant was just being taken. If it has no lease yet, asking again under the same id gets it back.
            if (grant.hasLease()) {
                request = null;
            } else {
                grant = null;
            }
        }
        if (grant != null && grant.hasLease() && !grant.lease().isReleased()) {
            grant.watchdog.restart();
        } else if (grant != null) {
            giveBack(grant);
        }
        if (queue != null) {
            queue.recover();
        }
        if (request != null) {
            request.abort(cause);
        }
        advance();
    }

    @Override
    protected void retry() {
        super.retry();
        post(this::advance);
    }

    void leave(Waiter waiter) {
        if (queue != null) {
            queue.remove(waiter);
        }
        advance();
    }

    void wake() {
        if (request != null) {
            request.wake();
        }
    }

    void handedOver(String id, long attempt, Answer.Granted answer) {
        if (request != null) {
            request.handedOver(id, attempt, answer);
        }
    }

    void renewNow() {
        if (grant != null) {
            grant.watchdog.renewNow();
        }
    }

    void revoked(String grantId, long token, String explanation) {
        if (grant != null
                && grant.id().equals(grantId)
                && (token == 0 || token == grant.lease().token())) {
            grant.gone(Reason.REVOKED, explanation);
        }
        advance();
    }

    void failWaiters() {
        if (queue != null) {
            queue.failAll(waiter -> context.refusal(name));
        }
        advance();
    }

    void endLease(Reason reason) {
        if (grant != null) {
            grant.lease().lose(reason);
        }
    }

    /** Takes whatever a request may have won out of the store. */
    void giveBack(String id, long lapsesBy, @Nullable LateRequest late) {
        send(count(new StoreRelease(this, id, lapsesBy, late)));
    }

    /** Tells whether this is the present turn, and it is not over. */
    boolean isIn(Turn some) {
        return turn == some && some.isOpen(scheduler().now());
    }

    private StoreRelease giveBack(Grant ended) {
        ended.watchdog.stop();
        StoreRelease release = count(StoreRelease.of(this, ended));
        grant = null;
        turn = null;
        send(release);
        return release;
    }

    private StoreRelease count(StoreRelease release) {
        unsent = release;
        releasesUnderWay++;
        return release;
    }

    private void send(StoreRelease release) {
        release.send();
        unsent = null;
    }

    /** Tells whether this is the lease on the present grant. It is not if a task is being repeated. */
    @SuppressWarnings("ReferenceEquality")
    private boolean backs(HeldLease lease) {
        return grant == lease.grant && lease.grant.lease() == lease;
    }

    /** Keeps a grant whose lease was released, for a looping thread or the next waiter. False means neither. */
    private boolean handOn(Grant released) {
        long now = scheduler().now();
        Turn present = turn;
        lingering = false;
        if (present == null || !present.isOpen(now) || now >= released.deadline() || context.refusesCalls()) {
            return false;
        }
        lingering = (queue == null || !queue.hasOverdue())
                && present.keepsForLoopingThread(queue != null && queue.size() > 0, now);
        if (lingering) {
            return true;
        }
        for (Waiter next = firstWaiter();
                next != null && present.isOpen(now) && released.canPassTo(next.owner);
                next = firstWaiter()) {
            if (startLease(released, next, present.takeToken(), false, now)) {
                present.servedInOrder(next);
                return true;
            }
        }
        return false;
    }

    /** Gives a lingering grant back to the thread that it was kept for, if this is that thread. */
    private boolean resumes(Waiter waiter) {
        if (!lingering || grant == null || turn == null || !grant.canPassTo(waiter.owner)) {
            return false;
        }
        long now = scheduler().now();
        if (now >= grant.deadline() || !turn.isKeptFor(waiter, now)) {
            return false;
        }
        lingering = !startLease(grant, waiter, turn.takeToken(), false, now);
        return true;
    }

    private @Nullable Waiter firstWaiter() {
        return queue == null || context.refusesCalls() ? null : queue.first();
    }
}
