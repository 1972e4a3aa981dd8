package dev.holdfast.engine.acquire;

import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.internal.Probe;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call that wants a lock. Whoever completes {@link #outcome} first decides: its lock, or a caller giving up. */
public final class Waiter {
    public final String name;
    public final LeaseOwner owner;
    public final long since;
    /** When the wait ends, or {@link Scheduler#NEVER}. */
    final long until;
    /** The locks of the thread that this call blocks, if it has any. */
    public final @Nullable ThreadHolds holds;

    public final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** The lock that the waiter has been posted to. */
    volatile @Nullable LocalLock lock;
    /** The serial of the request under which the store's queue shows it, or zero. */
    public volatile long request;
    /** What the client's notice of long waits calls it, or zero if it has not been in one. */
    public volatile long number;

    // The rest belongs to the lock.
    boolean reported;
    Scheduler.@Nullable Timer timer;
    /** How many requests the lock had sent when the wait ran out. Only a later one can show that it is still busy. */
    long overdueAfter;

    /** Made on the caller's thread. It waits for {@code wait} nanoseconds, or {@link Scheduler#NEVER}. */
    public Waiter(Acquirer acquirer, Claimant claimant, LeaseOwner.Kind kind, long wait) {
        LeaseSettings settings = acquirer.settings();
        name = acquirer.name();
        since = acquirer.context().scheduler.now();
        until = wait == Scheduler.NEVER ? wait : since + wait;
        // A downgrade waits for nobody.
        boolean blocks =
                kind != LeaseOwner.Kind.ASYNC_HANDLE && kind != LeaseOwner.Kind.CANDIDATE && settings.beside() == null;
        ThreadHolds held = blocks ? acquirer.locks().holds.get() : null;
        holds = held == null || held.isEmpty() ? null : held;
        Probe probe = acquirer.context().probe;
        Probe.Watch watch = probe == null
                ? Probe.Watch.NONE
                : probe.waitStarted(name, settings.share().mode());
        owner = new LeaseOwner(claimant, settings, kind, watch);
    }

    public boolean hasEnded() {
        return outcome.isDone();
    }

    public void withdraw() {
        end(new Withdrawn());
    }

    /** Ends the wait from outside its lock, unless it already has an outcome. */
    public void end(Outcome ending) {
        if (outcome.complete(ending)) {
            LocalLock joined = lock;
            if (joined != null) {
                joined.post(() -> joined.leave(this));
            }
        }
    }

    /** Tells the probe how the wait ended, on a thread that may run users' code. */
    public void report(Outcome ended, long now) {
        if (ended instanceof Failed failed) {
            owner.watch.waitEnded(Probe.Result.FAILED, now - since, failed.error());
        } else if (ended instanceof Won) {
            owner.watch.waitEnded(Probe.Result.GRANTED, now - since, null);
        } else {
            owner.watch.waitEnded(
                    ended instanceof Busy ? Probe.Result.BUSY : Probe.Result.WITHDRAWN, now - since, null);
        }
    }

    public boolean isLooping() {
        return owner.kind == LeaseOwner.Kind.LOOPING_THREAD;
    }

    void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    /** How a wait ended. */
    public sealed interface Outcome {}

    public record Won(HeldLease lease) implements Outcome {}

    public record Busy(@Nullable Holder holder) implements Outcome {}

    public record Failed(RuntimeException error) implements Outcome {}

    record Withdrawn() implements Outcome {}
}
