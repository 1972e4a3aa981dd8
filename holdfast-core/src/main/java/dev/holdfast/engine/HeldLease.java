package dev.holdfast.engine;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Probe;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A lease as its holder sees it. It ends once, by release or by loss, on whichever thread comes first. */
final class HeldLease implements Lease {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    final Grant grant;
    final Claimant claimant;
    final long since;
    final Probe.Watch watch;

    private final Terms terms;
    private final @Nullable Thread thread;
    private final boolean threadOwned;
    private final long token;

    // Written under this object's monitor, which is never held while blocking.
    private volatile boolean released;
    private volatile @Nullable Loss loss;
    private @Nullable List<Consumer<LeaseLoss>> listeners;

    HeldLease(Grant grant, Waiter waiter, long token, long since) {
        this.grant = grant;
        this.claimant = waiter.claimant;
        this.terms = waiter.terms;
        this.thread = waiter.thread;
        this.threadOwned = waiter.isThreadOwned();
        this.token = token;
        this.since = since;
        this.watch = waiter.watch;
    }

    @Override
    public String name() {
        return grant.gate.name;
    }

    @Override
    public String id() {
        return Holder.Entry.leaseId(engine().idOf(grant.serial), token);
    }

    @Override
    public long token() {
        return token;
    }

    @Override
    public long token(String name) {
        if (!name().equals(name)) {
            throw new IllegalArgumentException(this + " is not on lock " + Text.quote(String.valueOf(name)));
        }
        return token;
    }

    @Override
    public boolean isValid() {
        if (released || loss != null) {
            return false;
        }
        long now = grant.now();
        long deadline = grant.deadline();
        if (now < Math.min(deadline, maxHoldEnds())) {
            return true;
        }
        // Recorded here and now, so that a late renewal cannot bring the lease back.
        lose(deadline < maxHoldEnds() ? Reason.DEADLINE_PASSED : Reason.MAX_HOLD_REACHED);
        return false;
    }

    @Override
    public void checkValid() {
        if (!isValid()) {
            throwIfLost();
            throw new IllegalMonitorStateException("The lease on lock " + Text.quote(name()) + " has been released");
        }
    }

    @Override
    public Duration remaining() {
        long left = Math.min(grant.deadline(), maxHoldEnds()) - grant.now();
        return isValid() ? Duration.ofNanos(Math.max(left, 0)) : Duration.ZERO;
    }

    @Override
    public void onLost(Consumer<LeaseLoss> listener) {
        Limits.present("The listener", listener);
        Loss known;
        synchronized (this) {
            known = loss;
            if (known == null) {
                if (listeners == null) {
                    listeners = new ArrayList<>(1);
                }
                listeners.add(listener);
                return;
            }
        }
        var unused = engine().callbacks.tell(List.of(listener), known);
    }

    @Override
    public void extend(Duration duration) {
        long length = Limits.extension(duration).toNanos();
        checkValid();
        engine().queries.ask("extend", name(), attempt -> {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            grant.gate.post(() -> grant.extend(this, length, done));
            return done;
        });
        checkValid();
    }

    @Override
    public void close() {
        refuseIfThreadOwned();
        release();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        refuseIfThreadOwned();
        CompletableFuture<Void> closed = new CompletableFuture<>();
        var unused = startRelease()
                .thenAccept(intact -> engine().callbacks.run(() -> {
                    try {
                        finishRelease(intact);
                        closed.complete(null);
                    } catch (LeaseLostException e) {
                        closed.completeExceptionally(e);
                    }
                }));
        return closed;
    }

    @Override
    public String toString() {
        String state = isValid() ? "valid" : loss != null ? "lost" : "released";
        return "Lease[" + Text.quote(name()) + ", token " + token + ", " + state + "]";
    }

    /** Releases the lease and waits briefly for the store, whatever the interrupt status. */
    void release() {
        CompletableFuture<Boolean> intact = startRelease();
        engine().spinner.awaitBriefly(intact);
        finishRelease(intact.join());
    }

    /** Ends the lease at once. The result, always true for a second call, tells whether it had lasted until now. */
    CompletableFuture<Boolean> startRelease() {
        boolean unusedValid = isValid(); // Records a deadline that has passed.
        synchronized (this) {
            boolean again = released;
            released = true;
            if (again || loss != null) {
                return CompletableFuture.completedFuture(again);
            }
        }
        reportEnd(null);
        CompletableFuture<Boolean> intact = new CompletableFuture<>();
        grant.gate.post(() -> grant.gate.released(this, intact));
        return intact;
    }

    void lose(Reason reason) {
        lose(reason, "");
    }

    /** Ends the lease against its holder's will, unless it has ended. */
    void lose(Reason reason, String explanation) {
        Loss lost = new Loss(name(), token, reason, explanation);
        synchronized (this) {
            if (released || loss != null) {
                return;
            }
            loss = lost;
            // Under the monitor, so that it cannot hit a thread that has unlocked and gone on to other work.
            if (thread != null && terms.interruptOnLoss()) {
                thread.interrupt();
            }
        }
        reportEnd(reason);
        Gate gate = grant.gate;
        // The holder hears first, but a listener that hangs must not keep the lock from others.
        CompletableFuture<Void> told = announce(lost);
        Scheduler.Timer limit = gate.scheduler().at(grant.now() + Engine.LISTENER_WAIT, () -> told.complete(null));
        var unused = told.thenRun(() -> {
            limit.cancel();
            gate.post(() -> gate.giveBack(grant));
        });
    }

    void throwIfLost() {
        Loss known = loss;
        if (known != null) {
            throw new LeaseLostException(known);
        }
    }

    boolean isFixed() {
        return !terms.renewed();
    }

    Share share() {
        return terms.share();
    }

    boolean isWriteHandleOf(Acquirer writer) {
        return !threadOwned
                && engine() == writer.engine()
                && name().equals(writer.name())
                && share().equals(Share.EXCLUSIVE);
    }

    boolean ownerHasDied() {
        return threadOwned && thread != null && !thread.isAlive();
    }

    long maxHoldEnds() {
        return terms.maxHold() == Scheduler.NEVER ? Scheduler.NEVER : since + terms.maxHold();
    }

    private void reportEnd(@Nullable Reason reason) {
        if (watch != Probe.Watch.NONE) {
            watch.leaseEnded(grant.now() - since, reason);
        }
    }

    private void finishRelease(boolean intact) {
        if (!intact) {
            if (loss == null) {
                Loss found = new Loss(name(), token, Reason.GONE_FROM_STORE);
                loss = found;
                watch.foundLost();
                var unused = announce(found);
            }
            throwIfLost();
        }
    }

    private CompletableFuture<Void> announce(Loss lost) {
        List<Consumer<LeaseLoss>> told;
        synchronized (this) {
            told = listeners == null ? List.of() : listeners;
            listeners = null;
        }
        CompletableFuture<Void> done = engine().callbacks.tell(told, lost);
        // Release by owner id is how such a lease is meant to end.
        boolean expected = lost.reason() == Reason.REVOKED
                && terms.ownerId() != null
                && lost.given().isEmpty();
        // Not on this thread, where a slow appender would hold up every renewal.
        engine().callbacks.run(expected ? () -> log.info("{}", lost) : () -> log.warn("{}", lost));
        return done;
    }

    private void refuseIfThreadOwned() {
        if (threadOwned) {
            throw new IllegalMonitorStateException(
                    "The lease on lock " + Text.quote(name()) + " belongs to a thread. Call unlock() on that thread.");
        }
    }

    private Engine engine() {
        return grant.gate.engine;
    }
}
