package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.TargetLock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;

/** One lease in a worker's hands. Each time is read before the question, so that a "valid" proves no more than it can. */
final class ObservedLease {
    private static final long LOOK_EVERY = 40 * MILLI;
    // Looking at an expired lease announces its loss. Around the deadline the worker looks away, so Holdfast has to.
    private static final long AWAY_BEFORE = 60 * MILLI;
    private static final long AWAY_AFTER = 600 * MILLI;

    private final ClientContext context;
    private final long call;
    private final List<TargetLock> targets;
    private final Lease lease;
    private final int weight;
    private final CountDownLatch told = new CountDownLatch(1);
    private long seen;
    private long deadline = Long.MIN_VALUE;

    /** {@code since} is given if the share has been held, without a break, from before this lease. */
    ObservedLease(
            ClientContext context, long call, List<TargetLock> targets, Lease lease, int weight, OptionalLong since) {
        this.context = context;
        this.call = call;
        this.targets = targets;
        this.lease = lease;
        this.weight = weight;
        long now = System.nanoTime();
        for (TargetLock target : targets) {
            context.journal.add(now, Event.GRANTED, call, target, weight, token(target), lease.id(), since.orElse(now));
        }
        look();
    }

    /** The loss listener. */
    void tell(LeaseLoss loss) {
        context.journal.add(Event.TOLD, call, loss.reason());
        told.countDown();
    }

    /** Reads the counters, lets time pass, and writes them without asking whether it still may, as a paused process does. */
    void work(long length) throws InterruptedException {
        Map<TargetLock, Long> read = new EnumMap<>(TargetLock.class);
        for (TargetLock target : targets) {
            if (weight == target.capacity()) {
                context.counter(target)
                        .read(token(target))
                        .ifPresentOrElse(
                                value -> read.put(target, value),
                                () -> context.journal.add(Event.FENCED, call, target));
            }
        }
        watch(System.nanoTime() + length);
        read.forEach((target, value) -> {
            if (context.counter(target).write(token(target), value + 1)) {
                context.journal.add(Event.WROTE, call, target, value + 1);
            } else {
                context.journal.add(Event.FENCED, call, target);
            }
        });
    }

    /** Records the end, and tells whether the lease is valid. It comes before the release, which a kill may follow. */
    boolean end() throws InterruptedException {
        if (look()) {
            context.journal.add(seen, Event.RELEASING, call);
            return true;
        }
        context.journal.add(Event.INVALID, call, seen);
        // Twice, because a freeze may use up the first wait.
        if (!told.await(15, SECONDS) && !told.await(5, SECONDS)) {
            context.journal.add(Event.UNTOLD, call);
        }
        return false;
    }

    /** Returns when the lease was last seen valid. */
    long seen() {
        return seen;
    }

    Lease lease() {
        return lease;
    }

    private void watch(long until) throws InterruptedException {
        for (long now = System.nanoTime(); now < until && deadline != Long.MIN_VALUE; now = System.nanoTime()) {
            long next = Math.min(now + LOOK_EVERY, until);
            if (next > deadline - AWAY_BEFORE) {
                next = Math.max(next, deadline + AWAY_AFTER);
            }
            if (told.await(next - now, NANOSECONDS) || !look()) {
                return;
            }
        }
    }

    private boolean look() {
        long now = System.nanoTime();
        long remaining = lease.remaining().toNanos();
        if (remaining == 0 && !lease.isValid()) {
            return false;
        }
        seen = now;
        if (now + remaining - LOOK_EVERY > deadline) {
            deadline = now + remaining;
            context.journal.add(now, Event.VALID, call, deadline);
            targets.forEach(target -> context.progress.record(context.client, target, now));
        }
        return true;
    }

    private long token(TargetLock target) {
        return targets.size() == 1 ? lease.token() : lease.token(target.lockName());
    }
}
