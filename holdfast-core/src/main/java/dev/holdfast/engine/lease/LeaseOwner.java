package dev.holdfast.engine.lease;

import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Claimant;
import org.jspecify.annotations.Nullable;

/** Who asks for a lease, and on what settings. It outlives the wait, and is all that the lease keeps of it. */
public final class LeaseOwner {
    public final Claimant claimant;
    public final LeaseSettings settings;
    public final Kind kind;
    /** The thread that owns the lease, or that its loss may interrupt. */
    public final @Nullable Thread thread;

    public final Probe.Watch watch;

    /** Set when an error of the JVM has ended the call, so that its caller has no lease, whatever was granted. */
    public volatile boolean abandoned;

    /** Must be called on the caller's thread. */
    public LeaseOwner(Claimant claimant, LeaseSettings settings, Kind kind, Probe.Watch watch) {
        this.claimant = claimant;
        this.settings = settings;
        this.kind = kind;
        this.watch = watch;
        thread = isThread() || (kind == Kind.HANDLE && settings.interruptOnLoss()) ? Thread.currentThread() : null;
    }

    boolean isThread() {
        return kind == Kind.THREAD || kind == Kind.LOOPING_THREAD;
    }

    /** What a lease belongs to. */
    public enum Kind {
        THREAD,
        /** A thread that has only just unlocked the same name. */
        LOOPING_THREAD,
        /** A handle that a blocking call returned. */
        HANDLE,
        ASYNC_HANDLE,
        /** A candidate in an election. */
        CANDIDATE
    }
}
