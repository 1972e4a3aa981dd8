package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.Span.MILLI;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.Target;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;

/** One lease in a worker's hands. Each time is read before the question, so that a "valid" proves no more than it can. */
final class Tenure {
    private static final long LOOK_EVERY = 40 * MILLI;
    // Looking at an expired lease announces its loss. Around the deadline the worker looks away, so Holdfast has to.
    private static final long AWAY_BEFORE = 60 * MILLI;
    private static final long AWAY_AFTER = 600 * MILLI;

    private final Site site;
    private final long call;
    private final List<Target> targets;
    private final Lease lease;
    private final int weight;
    private final CountDownLatch told = new CountDownLatch(1);
    private long seen;
    private long deadline = Long.MIN_VALUE;

    /** {@code since} is given if the share has been held, without a break, from before this lease. */
    Tenure(Site site, long call, List<Target> targets, Lease lease, int weight, OptionalLong since) {
        this.site = site;
        this.call = call;
        this.targets = targets;
        this.lease = lease;
        this.weight = weight;
        long now = System.nanoTime();
        for (Target target : targets) {
            site.journal.add(now, Event.GRANTED, call, target, weight, token(target), lease.id(), since.orElse(now));
        }
        look();
    }

    /** The loss listener. */
    void tell(LeaseLoss loss) {
        site.journal.add(Event.TOLD, call, loss.reason());
        told.countDown();
    }

    /** Reads the counters, lets time pass, and writes them without asking whether it still may, as a paused process does. */
    void work(long length) throws InterruptedException {
        Map<Target, Long> read = new EnumMap<>(Target.class);
        for (Target target : targets) {
            if (weight == target.capacity()) {
                site.counter(target)
                        .read(token(target))
                        .ifPresentOrElse(
                                value -> read.put(target, value), () -> site.journal.add(Event.FENCED, call, target));
            }
        }
        watch(System.nanoTime() + length);
        read.forEach((target, value) -> {
            if (site.counter(target).write(token(target), value + 1)) {
                site.journal.add(Event.WROTE, call, target, value + 1);
            } else {
                site.journal.add(Event.FENCED, call, target);
            }
        });
    }

    /** Records the end, and tells whether the lease is valid. It comes before the release, which a kill may follow. */
    boolean end() throws InterruptedException {
        if (look()) {
            site.journal.add(seen, Event.RELEASING, call);
            return true;
        }
        site.journal.add(Event.INVALID, call, seen);
        // Twice, because a freeze may use up the first wait.
        if (!told.await(15, SECONDS) && !told.await(5, SECONDS)) {
            site.journal.add(Event.UNTOLD, call);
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
            site.journal.add(now, Event.VALID, call, deadline);
            targets.forEach(target -> site.pulse.beat(site.client, target, now));
        }
        return true;
    }

    private long token(Target target) {
        return targets.size() == 1 ? lease.token() : lease.token(target.lockName());
    }
}
