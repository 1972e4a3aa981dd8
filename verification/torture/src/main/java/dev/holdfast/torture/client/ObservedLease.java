package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static dev.holdfast.torture.history.TimeSpan.SECOND;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.LineWriter;
import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call for a lease, and the record of that lease in a worker's hands. Each time is read before the question, so that
 * a "valid" proves no more than it can.
 *
 * <p>It takes its memory before the call. After that no method fails on a full heap, so no lease goes unrecorded or
 * unreleased through the torture's own fault.
 */
final class ObservedLease {
    private static final long LOOK_EVERY = 40 * MILLI;
    // Looking at an expired lease announces its loss. Around the deadline the worker looks away, so Holdfast has to.
    private static final long AWAY_BEFORE = 60 * MILLI;
    private static final long AWAY_AFTER = 600 * MILLI;

    private final ClientContext context;
    private final long call;
    private final TargetLock[] targets;
    private final int weight;
    private final long[] tokens;
    private final long[] counts;
    private final LineWriter journal;
    private final LineWriter listenersJournal;
    private final Consumer<LeaseLoss> listener = this::tell;

    private @Nullable Lease lease;
    private @Nullable Lock lock;
    private @Nullable ObservedLease write;
    private boolean told;
    private long seen;
    private long deadline = Long.MIN_VALUE;

    /** A way to get a lease. Null means busy. */
    interface Attempt {
        @Nullable
        Lease make() throws InterruptedException;
    }

    /** Records that a call begins. */
    ObservedLease(ClientContext context, String worker, List<TargetLock> targets, int weight, long wait) {
        this.context = context;
        this.targets = targets.toArray(TargetLock[]::new);
        this.weight = weight;
        tokens = new long[targets.size()];
        counts = new long[targets.size()];
        journal = context.journal.newWriter();
        listenersJournal = context.journal.newWriter();
        call = context.calls.incrementAndGet();
        line(Event.ASKED).text(worker).number(wait).text(targets).timedNow().write();
    }

    /** Has the lease released by unlocking. */
    ObservedLease ownedByThread(Lock lock) {
        this.lock = lock;
        return this;
    }

    /** Counts the lease from the end of this write lease, so that a writer in between shows as an overlap. */
    ObservedLease downgradedFrom(ObservedLease write) {
        this.write = write;
        return this;
    }

    /** Makes the call, and records what comes of it. */
    ObservedLease take(Attempt attempt) throws InterruptedException {
        Lease won;
        try {
            won = attempt.make();
            if (won == null) {
                refused("busy");
                return this;
            }
        } catch (LockTimeoutException | StoreUnavailableException | LeaseLostException e) {
            refused(e);
            return this;
        } catch (RuntimeException | Error e) {
            refused(e);
            OutOfMemory.pauseOrThrow(e);
            return this;
        }
        granted(won, true);
        return this;
    }

    void refused(Object why) {
        line(Event.REFUSED).text(why).write();
    }

    /** Starts to watch a lease. If it does not listen for the loss, its caller must {@link #tell} it. */
    void granted(Lease won, boolean listens) {
        long now = System.nanoTime();
        lease = won;
        String id;
        while (true) {
            try {
                id = won.id();
                for (int i = 0; i < targets.length; i++) {
                    tokens[i] = targets.length == 1 ? won.token() : won.token(targets[i].lockName());
                }
                // Before the first look: only a lease that was seen valid is owed its notice in time.
                if (listens) {
                    won.onLost(listener);
                }
                break;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
        for (int i = 0; i < targets.length; i++) {
            line(now, Event.GRANTED)
                    .constant(targets[i])
                    .number(weight)
                    .number(tokens[i])
                    .text(id)
                    .number(write == null ? now : write.seen)
                    .write();
        }
        look();
    }

    boolean wasGranted() {
        return lease != null;
    }

    /** Records that a job's task has begun. */
    void ran(long tick) {
        line(Event.RAN).number(tick).write();
    }

    /** The loss listener. */
    synchronized void tell(LeaseLoss loss) {
        listenersJournal
                .start(System.nanoTime(), Event.TOLD)
                .number(call)
                .constant(loss.reason())
                .write();
        told = true;
        notifyAll();
    }

    /** Reads the counters, lets time pass, and writes them without asking whether it still may, as a paused process does. */
    void work(long length) throws InterruptedException {
        for (int i = 0; i < targets.length; i++) {
            counts[i] = FencedCounter.REFUSED;
            if (weight == targets[i].capacity()) {
                counts[i] = context.counter(targets[i]).read(tokens[i]);
                if (counts[i] == FencedCounter.REFUSED) {
                    fenced(targets[i]);
                }
            }
        }
        watch(System.nanoTime() + length);
        for (int i = 0; i < targets.length; i++) {
            if (counts[i] == FencedCounter.REFUSED) {
                continue;
            }
            if (context.counter(targets[i]).write(tokens[i], counts[i] + 1)) {
                wrote(targets[i], counts[i] + 1);
            } else {
                fenced(targets[i]);
            }
        }
    }

    void wrote(TargetLock target, long value) {
        line(Event.WROTE).constant(target).number(value).write();
    }

    void fenced(TargetLock target) {
        line(Event.FENCED).constant(target).write();
    }

    /** Records the end, and tells whether the lease is valid. It comes before the release, which a kill may follow. */
    boolean end() throws InterruptedException {
        if (look()) {
            line(seen, Event.RELEASING).write();
            return true;
        }
        line(Event.INVALID).number(seen).write();
        // Twice, because a freeze may use up the first wait.
        if (!awaitTold(15 * SECOND) && !awaitTold(5 * SECOND)) {
            line(Event.UNTOLD).write();
        }
        return false;
    }

    /** Tries again if memory runs out, since the release may not have begun. */
    void release() {
        for (boolean again = false; ; again = true) {
            try {
                if (lock == null) {
                    lease().close();
                } else {
                    lock.unlock();
                }
                return;
            } catch (LeaseLostException recorded) {
                // The listener has been told too, and the checker judges that.
                return;
            } catch (IllegalMonitorStateException unlocked) {
                if (again) {
                    return;
                }
                throw unlocked;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    Lease lease() {
        return requireNonNull(lease);
    }

    /** Lets time pass, or less if the lease is lost. */
    void watch(long until) throws InterruptedException {
        for (long now = System.nanoTime(); now < until && deadline != Long.MIN_VALUE; now = System.nanoTime()) {
            long next = Math.min(now + LOOK_EVERY, until);
            if (next > deadline - AWAY_BEFORE) {
                next = Math.max(next, deadline + AWAY_AFTER);
            }
            if (awaitTold(next - now) || !look()) {
                return;
            }
        }
    }

    /** On the monitor, because waiting on a latch takes memory. */
    private synchronized boolean awaitTold(long nanos) throws InterruptedException {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; !told && left > 0; left = end - System.nanoTime()) {
            NANOSECONDS.timedWait(this, left);
        }
        return told;
    }

    /** Tells whether the lease is valid, and records a new deadline. */
    boolean look() {
        while (true) {
            try {
                long now = System.nanoTime();
                long remaining = lease().remaining().toNanos();
                if (remaining == 0 && !lease().isValid()) {
                    return false;
                }
                sawValid(now, remaining);
                return true;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    private void sawValid(long now, long remaining) {
        seen = now;
        if (now + remaining - LOOK_EVERY > deadline) {
            deadline = now + remaining;
            line(now, Event.VALID).number(deadline).write();
            for (TargetLock target : targets) {
                context.progress.record(context.client, target, now);
            }
        }
    }

    private LineWriter line(Event event) {
        return line(System.nanoTime(), event);
    }

    private LineWriter line(long time, Event event) {
        return journal.start(time, event).number(call);
    }
}
