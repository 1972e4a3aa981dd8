package dev.holdfast.engine.history;

import static java.util.Objects.requireNonNull;

import dev.holdfast.Hold;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import dev.holdfast.engine.Loss;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.ReleaseDelay;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Share;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One call for a lock, as the {@link Recorder} follows it. The lock's path only sets fields here and puts this object in
 * the recorder's inbox, of which it is a node itself, so that path neither blocks nor allocates.
 */
final class WatchedCall implements Probe.Watch {
    private final Recorder recorder;
    private final String name;
    private final LockMode mode;
    private final long asked;
    private final String thread;

    // Each is written before the one that announces it: held, or result.
    private volatile @Nullable HeldLease lease;
    private long waited;
    private volatile long held = -1;
    private volatile Probe.@Nullable Result result;
    private volatile boolean foundLost;

    // These belong to the inbox.
    @Nullable
    WatchedCall next;

    int depth;
    volatile int queued;
    boolean dropped;

    /** What the recorder has made of it so far. Only its thread writes it. */
    volatile Hold.@Nullable State seenAs;

    /** When a record of it was last put in a batch, or -1. It belongs to the writer. */
    long writtenAt = -1;

    WatchedCall(Recorder recorder, String name, LockMode mode, String thread, long asked) {
        this.recorder = recorder;
        this.name = name;
        this.mode = mode;
        this.thread = thread;
        this.asked = asked;
    }

    @Override
    public void waitEnded(Probe.Result how, long nanos, @Nullable Throwable failure) {
        if (how != Probe.Result.GRANTED) {
            waited = nanos;
            result = how;
            recorder.changed(this);
        }
    }

    @Override
    public void leaseOffered(LeasePart offered) {
        lease = (HeldLease) offered;
    }

    @Override
    public void leaseBegan() {
        recorder.changed(this);
    }

    @Override
    public void leaseEnded(long nanos, LeaseLoss.@Nullable Reason loss) {
        held = nanos;
        recorder.changed(this);
    }

    @Override
    public void foundLost() {
        foundLost = true;
        recorder.changed(this);
    }

    boolean hasEnded() {
        return held >= 0 || result != null;
    }

    /** Describes the call as it is now, with times by the client's own clock. */
    HoldRecord describe(Claimant.Origin origin, long now) {
        Probe.Result refusal = result;
        if (refusal != null) {
            long end = (asked + waited) / 1000;
            Share share = new Share(mode, 1, 1);
            String why = refusal.name().toLowerCase(Locale.ROOT);
            Claimant who = new Claimant(origin, thread, null);
            return new HoldRecord(name, share, 0, who, waited / 1000, end, end, Hold.State.NOT_GRANTED, null, why, 0);
        }
        HeldLease granted = requireNonNull(lease);
        long length = held;
        LeaseLoss loss = length < 0 ? null : granted.loss();
        if (foundLost && loss == null) {
            loss = new Loss(name, granted.token(), LeaseLoss.Reason.GONE_FROM_STORE);
        }
        long end = length < 0 ? now : granted.since + length;
        if (loss != null) {
            // A frozen holder finds out only when it wakes, long after others may have had the name.
            end = Math.min(end, granted.grant.deadline());
        }
        ReleaseDelay delay = length < 0 || loss != null ? null : granted.releaseDelay();
        return new HoldRecord(
                name,
                granted.share(),
                granted.token(),
                granted.owner.claimant,
                Math.max(0, granted.since - asked) / 1000,
                granted.since / 1000,
                Math.max(end, granted.since) / 1000,
                length < 0 ? Hold.State.HELD : stateAfter(loss),
                loss == null ? null : loss.reason(),
                loss == null ? "" : loss.explanation().orElse(""),
                delay == null || delay.failure != null ? 0 : Math.max(0, delay.until - end) / 1000);
    }

    /** Returns for how long the store would keep the lease if its holder died now. */
    long leaseNanos(long now) {
        HeldLease granted = requireNonNull(lease);
        return Math.max(granted.owner.settings.lease(), granted.grant.deadline() - now);
    }

    private static Hold.State stateAfter(@Nullable LeaseLoss loss) {
        if (loss == null) {
            return Hold.State.RELEASED;
        }
        return loss.reason() == LeaseLoss.Reason.REVOKED ? Hold.State.REVOKED : Hold.State.LOST;
    }
}
