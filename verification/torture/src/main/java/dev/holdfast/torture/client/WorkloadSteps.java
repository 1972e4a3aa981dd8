package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.DistributedLock;
import dev.holdfast.Job;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.torture.history.Event;
import dev.holdfast.torture.history.TargetLock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** One round of each simple workload. All are paced, so that several runs can share a small machine. */
final class WorkloadSteps {
    private static final long BURST_MILLIS = 1000;
    private static final long TICK_MILLIS = 500;

    private WorkloadSteps() {}

    static void lock(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        DistributedLock lock = worker.holdfast.getLock(TargetLock.LOCK.lockName());
        worker.use(worker.take(lock, TargetLock.LOCK, 1, worker.anyWait()), worker.anyLength(40), lock::unlock);
    }

    /** All threads of all clients come at the same moment and are quick, so the lock is passed on inside clients. */
    static void handOff(Worker worker) throws InterruptedException {
        Thread.sleep(BURST_MILLIS - System.currentTimeMillis() % BURST_MILLIS);
        TargetLock target = TargetLock.HAND_OFF;
        int form = worker.random.nextInt(5);
        for (int i = 0; i < 3; i++) {
            long length = worker.random.nextInt(200) == 0 ? worker.anyLength(1) : 0;
            if (form < 3) {
                DistributedLock lock = worker.holdfast.getLock(
                        target.lockName(), LockOptions.defaults().withFairness(form == 0));
                worker.use(worker.take(lock, target, 1, 3000 * MILLI), length, lock::unlock);
            } else {
                Mutex mutex = worker.holdfast.getMutex(target.lockName());
                worker.use(worker.take(mutex, List.of(target), 1, 3000 * MILLI), length);
            }
        }
    }

    static void mutex(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        worker.use(
                anyHow(worker, worker.holdfast.getMutex(TargetLock.MUTEX.lockName()), List.of(TargetLock.MUTEX), 1),
                worker.anyLength(40));
    }

    /** The holds are long enough for a queue to form, in which arrivals can be told apart. */
    static void fair(Worker worker) throws InterruptedException {
        worker.pause(0, 200);
        DistributedLock lock = worker.holdfast.getFairLock(TargetLock.FAIR.lockName());
        worker.use(
                worker.take(lock, TargetLock.FAIR, 1, 8000 * MILLI), 200 * MILLI + worker.anyLength(40), lock::unlock);
    }

    static void semaphore(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        TargetLock target = TargetLock.SEMAPHORE;
        int count = 1 + worker.random.nextInt(2);
        Leasable permits = worker.holdfast
                .getSemaphore(target.lockName(), target.capacity())
                .permits(count);
        worker.use(anyHow(worker, permits, List.of(target), count), 100 * MILLI + worker.anyLength(20));
    }

    static void multi(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        List<TargetLock> all = new ArrayList<>(Workload.MULTI.targets());
        Collections.shuffle(all, worker.random);
        List<TargetLock> some = all.subList(0, 2 + worker.random.nextInt(2));
        Leasable multi = worker.holdfast.getMultiLock(
                some.stream().map(TargetLock::lockName).toList().toArray(String[]::new));
        worker.use(anyHow(worker, multi, some, 1), worker.anyLength(25));
    }

    /** Every client fires for each tick, up to 300 ms late, and most runs are over sooner than that. */
    static void job(Worker worker) throws InterruptedException {
        long due = (System.currentTimeMillis() / TICK_MILLIS + 1) * TICK_MILLIS;
        Thread.sleep(Math.max(0, due - System.currentTimeMillis()) + worker.random.nextInt(300));
        // Now and then a tick is fired again long after, perhaps with a failover in between.
        long tick = due - (worker.random.nextInt(4) == 0 ? worker.random.nextInt(30) * TICK_MILLIS : 0);
        List<TargetLock> targets = List.of(TargetLock.JOB);
        long call = worker.ask(targets, Worker.NO_LIMIT);
        boolean[] ran = {false};
        try {
            Job.Outcome outcome = worker.holdfast
                    .getJob(TargetLock.JOB.lockName())
                    .run(Instant.ofEpochMilli(tick), lease -> {
                        ran[0] = true;
                        ObservedLease observed = worker.granted(call, targets, lease, 1, OptionalLong.empty());
                        worker.context.journal.add(Event.RAN, call, tick);
                        observed.work(worker.anyLength(12));
                        worker.end(observed);
                    });
            if (ran[0] != (outcome == Job.Outcome.RAN)) {
                worker.misbehaved("the outcome was " + outcome + ", but the task " + (ran[0] ? "ran" : "did not run"));
            } else if (!ran[0]) {
                worker.refused(call, outcome.name());
            }
        } catch (StoreUnavailableException | LockTimeoutException | LeaseLostException e) {
            if (!ran[0]) {
                worker.refused(call, e.toString());
            }
        }
    }

    /** Takes a handle with a timed call, or asynchronously and cancelled at a random moment. */
    private static Optional<ObservedLease> anyHow(Worker worker, Leasable handle, List<TargetLock> targets, int weight)
            throws InterruptedException {
        if (worker.random.nextInt(3) > 0) {
            return worker.take(handle, targets, weight, worker.anyWait());
        }
        int patience = worker.random.nextInt(worker.random.nextBoolean() ? 3 : 2000);
        return worker.take(targets, weight, Worker.NO_LIMIT, () -> cancelAfter(handle.acquireAsync(), patience));
    }

    private static Optional<Lease> cancelAfter(CompletableFuture<Lease> future, int millis)
            throws InterruptedException {
        try {
            try {
                return Optional.of(future.get(millis, MILLISECONDS));
            } catch (TimeoutException e) {
                return future.cancel(false) ? Optional.empty() : Optional.of(future.get());
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        }
    }
}
