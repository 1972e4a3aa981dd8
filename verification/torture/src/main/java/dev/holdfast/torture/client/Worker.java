package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.TargetLock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;

/** One thread of a client, and the steps from which workloads are made. */
final class Worker {
    static final long NO_LIMIT = -1;

    private static final List<Long> WAITS = List.of(0L, 200L, 3000L, 8000L, 8000L);

    final ClientContext context;
    final Holdfast holdfast;
    final Random random;
    final String name;
    private boolean done;

    /** A way to get a lease. Empty means busy. */
    interface Attempt {
        Optional<Lease> make() throws InterruptedException;
    }

    Worker(ClientContext context, String name, long seed) {
        this.context = context;
        this.name = name;
        holdfast = context.holdfast;
        random = new Random(seed);
    }

    /** Repeats a workload's step until the client finishes and this worker has had one more lease. */
    void run(Workload workload) {
        try {
            while (!done) {
                try {
                    workload.step(this);
                } catch (RuntimeException e) {
                    e.printStackTrace();
                    misbehaved(e.toString());
                    pause(1000, 1000);
                }
            }
        } catch (InterruptedException e) {
            misbehaved("interrupted, though nobody asked for that");
        }
    }

    boolean isDone() {
        return done;
    }

    void misbehaved(String how) {
        context.journal.add(Event.MISBEHAVED, name + ": " + how);
    }

    /** Records that a call begins, and returns its number. */
    long ask(List<TargetLock> targets, long wait) {
        long call = context.calls.incrementAndGet();
        context.journal.add(Event.ASKED, call, name, wait, targets);
        return call;
    }

    void refused(long call, String why) {
        context.journal.add(Event.REFUSED, call, why);
    }

    /** Starts to watch a lease, and listens for its loss. */
    ObservedLease granted(long call, List<TargetLock> targets, Lease lease, int weight, OptionalLong since) {
        ObservedLease observed = new ObservedLease(context, call, targets, lease, weight, since);
        lease.onLost(observed::tell);
        return observed;
    }

    Optional<ObservedLease> take(List<TargetLock> targets, int weight, long wait, Attempt attempt)
            throws InterruptedException {
        long call = ask(targets, wait);
        try {
            Optional<Lease> lease = attempt.make();
            if (lease.isEmpty()) {
                refused(call, "busy");
            }
            return lease.map(held -> granted(call, targets, held, weight, OptionalLong.empty()));
        } catch (LockTimeoutException | StoreUnavailableException | LeaseLostException e) {
            refused(call, e.getMessage() == null ? e.toString() : e.getMessage());
            return Optional.empty();
        }
    }

    Optional<ObservedLease> take(DistributedLock lock, TargetLock target, int weight, long wait)
            throws InterruptedException {
        return take(
                List.of(target),
                weight,
                wait,
                () -> lock.tryLock(wait, NANOSECONDS) ? Optional.of(lock.currentLease()) : Optional.empty());
    }

    Optional<ObservedLease> take(Leasable handle, List<TargetLock> targets, int weight, long wait)
            throws InterruptedException {
        return take(targets, weight, wait, () -> handle.tryAcquire(Duration.ofNanos(wait)));
    }

    /** Works under a lease, if there is one, and then releases it. */
    void use(Optional<ObservedLease> taken, long length, Runnable release) throws InterruptedException {
        if (taken.isPresent()) {
            taken.get().work(length);
            end(taken.get());
            release(release);
        }
    }

    /** Works under a handle, if there is one, and then closes it. */
    void use(Optional<ObservedLease> taken, long length) throws InterruptedException {
        use(taken, length, () -> taken.orElseThrow().lease().close());
    }

    boolean end(ObservedLease observed) throws InterruptedException {
        boolean valid = observed.end();
        done |= valid && context.finishing;
        return valid;
    }

    void release(Runnable release) {
        try {
            release.run();
        } catch (LeaseLostException recorded) {
            // The listener has been told too, and the checker judges that.
        }
    }

    long anyWait() {
        return WAITS.get(random.nextInt(WAITS.size())) * MILLI;
    }

    /** Returns a short time, or once in {@code rarely} calls one that needs renewal. */
    long anyLength(int rarely) {
        long lease = context.lease.toNanos();
        return !context.finishing && random.nextInt(rarely) == 0
                ? lease / 2 + random.nextLong(lease)
                : random.nextLong(30 * MILLI);
    }

    void pause(int leastMillis, int mostMillis) throws InterruptedException {
        Thread.sleep(random.nextInt(leastMillis, mostMillis + 1));
    }
}
