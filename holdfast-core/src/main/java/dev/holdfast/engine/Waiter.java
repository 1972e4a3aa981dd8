package dev.holdfast.engine;

import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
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

    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** The gate that the waiter has been posted to. */
    volatile @Nullable Gate gate;

    // The rest belongs to the gate.
    Scheduler.@Nullable Timer timer;
    /** How many requests the gate had sent when the wait ran out. Only a later one can show that it is still busy. */
    long overdueAfter;

    Waiter(String name, Terms terms, Claimant claimant, Ownership ownership, long since, long until) {
        this.name = name;
        this.terms = terms;
        this.claimant = claimant;
        this.ownership = ownership;
        this.thread = isThreadOwned() || (ownership == Ownership.HANDLE && terms.interruptOnLoss())
                ? Thread.currentThread()
                : null;
        this.since = since;
        this.until = until;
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
