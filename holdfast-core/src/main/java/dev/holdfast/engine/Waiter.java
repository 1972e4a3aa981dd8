package dev.holdfast.engine;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Probe;
import dev.holdfast.spi.Scheduler;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call that wants a lock. Whoever completes {@link #outcome} first decides: the gate, or a caller giving up. */
final class Waiter {
    final String name;
    final Terms terms;
    final Claimant claimant;
    final Ownership ownership;
    final @Nullable Thread thread;
    final long since;
    /** When the wait ends, or {@link Scheduler#NEVER}. */
    final long until;

    /** The locks of the thread that this call blocks, if it has any. */
    final @Nullable Holds holds;

    final Probe.Watch watch;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** The gate that the waiter has been posted to. */
    volatile @Nullable Gate gate;

    /** The serial of the request under which the store's queue shows it, or zero. */
    volatile long request;
    /** What the {@link WaitBoard} calls it, or zero if it has not been shown. */
    volatile long number;

    // The rest belongs to the gate.
    boolean onBoard;
    Scheduler.@Nullable Timer timer;
    /** How many requests the gate had sent when the wait ran out. Only a later one can show that it is still busy. */
    long overdueAfter;

    /** Made on the caller's thread. It waits for {@code wait} nanoseconds, or {@link Scheduler#NEVER}. */
    Waiter(Engine engine, String name, Terms terms, Claimant claimant, Ownership ownership, long wait) {
        this.name = name;
        this.terms = terms;
        this.claimant = claimant;
        this.ownership = ownership;
        this.thread = isThreadOwned() || (ownership == Ownership.HANDLE && terms.interruptOnLoss())
                ? Thread.currentThread()
                : null;
        this.since = engine.scheduler.now();
        this.until = wait == Scheduler.NEVER ? wait : since + wait;
        // A downgrade waits for nobody.
        Holds held = ownership == Ownership.ASYNC_HANDLE || terms.beside() != null ? null : engine.holdsIfAny();
        this.holds = held == null || held.isEmpty() ? null : held;
        Probe probe = engine.probe;
        this.watch = probe == null
                ? Probe.Watch.NONE
                : probe.waitStarted(name, terms.share().mode());
    }

    boolean isThreadOwned() {
        return ownership == Ownership.THREAD || isLooping();
    }

    boolean isLooping() {
        return ownership == Ownership.LOOPING_THREAD;
    }

    void cancelTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    /** Tells the probe how the wait ended, on a thread that may run users' code. */
    void report(Outcome ended, long now) {
        if (ended instanceof Failed failed) {
            watch.waitEnded(Probe.Result.FAILED, now - since, failed.error());
        } else if (ended instanceof Won) {
            watch.waitEnded(Probe.Result.GRANTED, now - since, null);
        } else {
            watch.waitEnded(ended instanceof Busy ? Probe.Result.BUSY : Probe.Result.WITHDRAWN, now - since, null);
        }
    }

    /** What a lease belongs to. */
    enum Ownership {
        THREAD,
        /** A thread that has only just unlocked the same name. */
        LOOPING_THREAD,
        /** A handle that a blocking call returned. */
        HANDLE,
        ASYNC_HANDLE
    }

    /** How a wait ended. */
    sealed interface Outcome {}

    record Won(HeldLease lease) implements Outcome {}

    record Busy(@Nullable Holder holder) implements Outcome {}

    record Failed(RuntimeException error) implements Outcome {}

    record Withdrawn() implements Outcome {}
}
