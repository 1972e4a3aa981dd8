package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TargetLock;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * One thread of a client, and the steps from which workloads are made. A step may run out of memory only while it holds
 * nothing: between {@code take} and {@code use} it must not allocate.
 */
final class Worker {
    static final long NO_LIMIT = -1;

    private static final List<Long> WAITS = List.of(0L, 200L, 3000L, 8000L, 8000L);

    final ClientContext context;
    final Holdfast holdfast;
    final Random random;
    final String name;

    private boolean done;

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
                } catch (RuntimeException | Error e) {
                    if (!OutOfMemory.caused(e)) {
                        misbehaved(e);
                        pause(1000, 1000);
                    }
                }
            }
        } catch (InterruptedException e) {
            misbehaved("interrupted, though nobody asked for that");
        }
    }

    /** Ends a worker that may have to go without a last lease. */
    void finish() {
        done = true;
    }

    boolean isDone() {
        return done;
    }

    /** Takes a text, or a failure. */
    void misbehaved(Object how) {
        while (true) {
            try {
                if (how instanceof Throwable failure) {
                    failure.printStackTrace();
                }
                context.journal.add(Event.MISBEHAVED, name + ": " + how);
                return;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    /** Records that a call begins. */
    ObservedLease ask(List<TargetLock> targets, int weight, long wait) {
        return new ObservedLease(context, name, targets, weight, wait);
    }

    ObservedLease take(DistributedLock lock, TargetLock target, int weight, long wait) throws InterruptedException {
        ObservedLease.Attempt attempt = () -> lock.tryLock(wait, NANOSECONDS) ? lock.currentLease() : null;
        return ask(List.of(target), weight, wait).ownedByThread(lock).take(attempt);
    }

    ObservedLease take(Leasable handle, List<TargetLock> targets, int weight, long wait) throws InterruptedException {
        ObservedLease.Attempt attempt =
                () -> handle.tryAcquire(Duration.ofNanos(wait)).orElse(null);
        return ask(targets, weight, wait).take(attempt);
    }

    /** Works under a lease, if there is one, and then releases it. */
    void use(ObservedLease observed, long length) throws InterruptedException {
        if (observed.wasGranted()) {
            observed.work(length);
            end(observed);
            observed.release();
        }
    }

    boolean end(ObservedLease observed) throws InterruptedException {
        boolean valid = observed.end();
        done |= valid && context.finishing;
        return valid;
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
