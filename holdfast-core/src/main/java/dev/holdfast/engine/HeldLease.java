package dev.holdfast.engine;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Probe;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lease on one name, as its holder sees it. A client may have a million, so it is kept small. */
final class HeldLease extends AbstractLease {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    final Grant grant;
    final Claimant claimant;
    final long since;
    final Probe.Watch watch;

    private final Terms terms;
    private final @Nullable Thread thread;
    private final boolean threadOwned;
    private final long token;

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
            throw notOn(name);
        }
        return token;
    }

    @Override
    public boolean isValid() {
        if (!hasEnded()) {
            long now = grant.now();
            long deadline = grant.deadline();
            if (now < Math.min(deadline, maxHoldEnds())) {
                return true;
            }
            // Recorded here and now, so that a late renewal cannot bring the lease back.
            lose(deadline < maxHoldEnds() ? Reason.DEADLINE_PASSED : Reason.MAX_HOLD_REACHED);
        }
        interruptIfOwner();
        return false;
    }

    @Override
    public Duration remaining() {
        long left = Math.min(grant.deadline(), maxHoldEnds()) - grant.now();
        return isValid() ? Duration.ofNanos(Math.max(left, 0)) : Duration.ZERO;
    }

    @Override
    public void close() {
        refuseIfThreadOwned();
        release();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        refuseIfThreadOwned();
        return super.closeAsync();
    }

    @Override
    Engine engine() {
        return grant.gate.engine;
    }

    @Override
    String quotedNames() {
        return Text.quote(name());
    }

    @Override
    @Nullable
    Thread threadToInterrupt() {
        return terms.interruptOnLoss() ? thread : null;
    }

    @Override
    CompletableFuture<Boolean> startExtension(long length) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        grant.gate.post(() -> grant.extend(this, length, done));
        return done;
    }

    @Override
    CompletableFuture<Boolean> letGo() {
        reportEnd(null);
        CompletableFuture<Boolean> intact = new CompletableFuture<>();
        grant.gate.post(() -> grant.gate.released(this, intact));
        return intact;
    }

    @Override
    void finishRelease(boolean intact) {
        if (!intact) {
            foundGone();
            throwIfLost();
        }
    }

    /** Releases the lease and waits briefly for the store, whatever the interrupt status. */
    void release() {
        CompletableFuture<Boolean> intact = startRelease();
        engine().spinner.awaitBriefly(intact);
        finishRelease(intact.join());
    }

    void lose(Reason reason) {
        lose(reason, "");
    }

    /** Ends the lease against its holder's will, unless it has ended. */
    void lose(Reason reason, String explanation) {
        Loss lost = new Loss(name(), token, reason, explanation);
        synchronized (this) {
            if (hasEnded() || !note(lost)) {
                return;
            }
        }
        reportEnd(reason);
        var unused = announce(lost).thenRun(() -> grant.gate.post(() -> grant.gate.giveBack(grant)));
        log(lost);
    }

    /** Notes that the release found no grant in the store, unless a loss is known that explains it. */
    void foundGone() {
        Loss found = new Loss(name(), token, Reason.GONE_FROM_STORE);
        if (note(found)) {
            watch.foundLost();
            var unused = announce(found);
            log(found);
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

    private void log(Loss lost) {
        // Release by owner id is how such a lease is meant to end.
        boolean expected = lost.reason() == Reason.REVOKED
                && terms.ownerId() != null
                && lost.given().isEmpty();
        // Not on this thread, where a slow appender would hold up every renewal.
        engine().callbacks.run(expected ? () -> log.info("{}", lost) : () -> log.warn("{}", lost));
    }

    private void refuseIfThreadOwned() {
        if (threadOwned) {
            throw new IllegalMonitorStateException(
                    "The lease on lock " + Text.quote(name()) + " belongs to a thread. Call unlock() on that thread.");
        }
    }
}
