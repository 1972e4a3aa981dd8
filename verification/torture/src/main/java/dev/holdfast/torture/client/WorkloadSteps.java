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
import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TargetLock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One round of each simple workload. All are paced, so that several runs can share a small machine. */
final class WorkloadSteps {
    private static final long BURST_MILLIS = 1000;
    private static final long TICK_MILLIS = 500;

    private WorkloadSteps() {}

    static void lock(Worker worker) throws InterruptedException {
        worker.pause(100, 500);
        DistributedLock lock = worker.holdfast.getLock(TargetLock.LOCK.lockName());
        worker.use(worker.take(lock, TargetLock.LOCK, 1, worker.anyWait()), worker.anyLength(40));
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
                worker.use(worker.take(lock, target, 1, 3000 * MILLI), length);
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
        worker.use(worker.take(lock, TargetLock.FAIR, 1, 8000 * MILLI), 200 * MILLI + worker.anyLength(40));
    }

    /** A wait lasts longer than a place that no heartbeat keeps. */
    static void crowd(Worker worker) throws InterruptedException {
        DistributedLock lock = worker.holdfast.getFairLock(TargetLock.CROWD.lockName());
        worker.use(worker.take(lock, TargetLock.CROWD, 1, 8000 * MILLI), 20 * MILLI);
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
        ObservedLease observed = worker.ask(List.of(TargetLock.JOB), 1, Worker.NO_LIMIT);
        try {
            Job.Outcome outcome = worker.holdfast
                    .getJob(TargetLock.JOB.lockName())
                    .run(Instant.ofEpochMilli(tick), lease -> {
                        observed.ran(tick);
                        observed.granted(lease, true);
                        observed.work(worker.anyLength(12));
                        worker.end(observed);
                    });
            boolean ran = observed.wasGranted();
            if (ran != (outcome == Job.Outcome.RAN)) {
                worker.misbehaved("the outcome was " + outcome + ", but the task " + (ran ? "ran" : "did not run"));
            } else if (!ran) {
                observed.refused(outcome);
            }
        } catch (StoreUnavailableException | LockTimeoutException | LeaseLostException | OutOfMemoryError e) {
            if (!observed.wasGranted()) {
                observed.refused(e);
            }
        }
    }

    /** Takes a handle with a timed call, or asynchronously and cancelled at a random moment. */
    private static ObservedLease anyHow(Worker worker, Leasable handle, List<TargetLock> targets, int weight)
            throws InterruptedException {
        if (worker.random.nextInt(3) > 0) {
            return worker.take(handle, targets, weight, worker.anyWait());
        }
        int cancelDelay = worker.random.nextInt(worker.random.nextBoolean() ? 3 : 2000);
        return worker.ask(targets, weight, Worker.NO_LIMIT).take(() -> cancelAfter(handle.acquireAsync(), cancelDelay));
    }

    /** However little memory there is, the future is either cancelled or read. */
    private static @Nullable Lease cancelAfter(CompletableFuture<Lease> future, int millis)
            throws InterruptedException {
        while (true) {
            try {
                try {
                    return future.get(millis, MILLISECONDS);
                } catch (TimeoutException e) {
                    return future.cancel(false) ? null : future.get();
                }
            } catch (CancellationException byAnEarlierTry) {
                return null;
            } catch (ExecutionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
            } catch (OutOfMemoryError e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }
}
