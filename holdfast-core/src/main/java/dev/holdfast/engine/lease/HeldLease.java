package dev.holdfast.engine.lease;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.engine.Loss;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The lease on one name, as its holder sees it. A client may have a million, so it is kept small. */
public final class HeldLease extends AbstractLease implements LeasePart {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    public final Grant grant;
    public final LeaseOwner owner;
    public final long since;
    private final long token;

    /** Present while the application has a handle on this lease, or on the one that it is the first part of. */
    volatile LeaseHandle.@Nullable Tracker tracker;

    private volatile @Nullable ReleaseDelay delay;
    private boolean endReported;
    private boolean lossLogged;

    public HeldLease(Grant grant, LeaseOwner owner, long token, long since) {
        super(grant.host.context);
        this.grant = grant;
        this.owner = owner;
        this.token = token;
        this.since = since;
        owner.watch.leaseOffered(this);
    }

    @Override
    public String name() {
        return grant.host.name;
    }

    @Override
    public String id() {
        return Holder.Entry.leaseId(grant.id(), token);
    }

    @Override
    public long token() {
        return token;
    }

    @Override
    public long token(String name) {
        if (!name().equals(name)) {
            throw wrongName(name);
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
        checkMayClose(false);
        awaitRelease(startRelease());
    }

    @Override
    public List<LeasePart> parts() {
        return List.of(this);
    }

    @Override
    public LockMode mode() {
        return share().mode();
    }

    @Override
    public String storeAddress() {
        return context.storeAddress;
    }

    @Override
    public Duration age() {
        return Duration.ofNanos(grant.now() - since);
    }

    @Override
    public LeaseLostException superseded() {
        Loss news = new Loss(name(), token, Reason.GONE_FROM_STORE);
        keepGrant();
        if (isValid()) {
            recordLoss(news, false);
        }
        LeaseLoss known = loss();
        return new LeaseLostException(known != null ? known : news);
    }

    @Override
    public HeldLease firstPart() {
        return this;
    }

    @Override
    String quotedNames() {
        return Text.quote(name());
    }

    @Override
    @Nullable
    Thread threadToInterrupt() {
        return owner.settings.interruptOnLoss() ? owner.thread : null;
    }

    @Override
    public CompletableFuture<Boolean> startExtension(long length) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        grant.host.post(() -> grant.watchdog.extend(this, length, done));
        return done;
    }

    @Override
    CompletableFuture<Boolean> letGo() {
        reportEnd(null);
        CompletableFuture<Boolean> intact = new CompletableFuture<>();
        grant.host.post(() -> grant.host.released(this, intact));
        return intact;
    }

    @Override
    void finishRelease(boolean intact) {
        noteRelease(intact);
        if (!intact) {
            throwIfLost();
        }
    }

    /** Takes the store's answer to the release. A grant that was gone goes to the log, the meters and the listeners. */
    public void noteRelease(boolean intact) {
        if (!intact) {
            foundGone();
        }
    }

    @Override
    void endByLoss(LeaseLoss news) {
        reportEnd(news.reason());
        announce(news, () -> grant.host.post(() -> grant.host.lost(this)));
        if (!lossLogged) {
            lossLogged = true;
            log(news);
        }
    }

    /** Waits briefly for the result of {@link #startRelease()}, whatever the interrupt status. */
    public void awaitRelease(CompletableFuture<Boolean> intact) {
        context.spinner.awaitBriefly(intact::isDone);
        finishRelease(intact.join());
    }

    public void lose(Reason reason) {
        lose(reason, "");
    }

    /** Ends the lease against its holder's will, unless it has ended. */
    public void lose(Reason reason, String explanation) {
        recordLoss(new Loss(name(), token, reason, explanation), false);
    }

    /** Notes that the release found no grant in the store, unless a loss is known that explains it. */
    void foundGone() {
        if (loss() == null) {
            owner.watch.foundLost();
            recordLoss(new Loss(name(), token, Reason.GONE_FROM_STORE), true);
        }
    }

    @Override
    public boolean isFixed() {
        return !owner.settings.renewed();
    }

    public Share share() {
        return owner.settings.share();
    }

    public boolean isWriteHandleOf(ClientContext client, String name) {
        return !owner.isThread() && context == client && name().equals(name) && share().equals(Share.EXCLUSIVE);
    }

    /** Keeps the grant for this lease, so that a reader can join it. No other writer gets it from now on. */
    public void keepGrant() {
        grant.host.post(grant.host::endTurn);
    }

    /** Ends the lease if its thread has died, or its handle was dropped before anyone took it. */
    void checkOwner() {
        if (owner.isThread() && owner.thread != null && !owner.thread.isAlive()) {
            lose(Reason.OWNER_THREAD_DIED);
        }
        LeaseHandle.Tracker handle = tracker;
        if (handle != null && handle.handleDropped()) {
            tracker = null;
        }
    }

    long maxHoldEnds() {
        return owner.settings.maxHold() == Scheduler.NEVER ? Scheduler.NEVER : since + owner.settings.maxHold();
    }

    private void reportEnd(@Nullable Reason reason) {
        if (owner.watch != Probe.Watch.NONE && !endReported) {
            endReported = true;
            owner.watch.leaseEnded(grant.now() - since, reason);
        }
    }

    private void log(LeaseLoss lost) {
        // Release by owner id is how such a lease is meant to end.
        boolean expected = lost.reason() == Reason.REVOKED
                && owner.settings.ownerId() != null
                && lost.explanation().isEmpty();
        context.callbacks.log(expected ? () -> log.info("{}", lost) : () -> log.warn("{}", lost));
    }

    @Override
    void delayRelease(ReleaseDelay wish) {
        delay = wish;
    }

    /** Returns the holder's wish to keep the name taken, if it has released this lease with one. */
    public @Nullable ReleaseDelay releaseDelay() {
        return loss() == null ? delay : null;
    }

    @Override
    void checkMayClose(boolean delayed) {
        if (owner.isThread()) {
            throw new IllegalMonitorStateException(
                    "The lease on lock " + Text.quote(name()) + " belongs to a thread. Call unlock() on that thread.");
        }
    }
}
