package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.torture.history.OutOfMemory;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A candidate that leads for a while and resigns. Being deposed counts as its loss listener. */
final class ElectionSteps implements Election.Listener {
    private static final List<TargetLock> TARGETS = List.of(TargetLock.ELECTION);

    private final Worker worker;
    private final Thread thread = Thread.currentThread();
    /** The term that the worker has yet to serve. One that it misses has ended by a loss, which is on record. */
    private final AtomicReference<@Nullable ObservedLease> unserved = new AtomicReference<>();
    /** The present term, or the call for the next. */
    private volatile ObservedLease term;

    ElectionSteps(Worker worker) {
        this.worker = worker;
        term = worker.ask(TARGETS, 1, Worker.NO_LIMIT);
    }

    void run() throws InterruptedException {
        try (Election.Candidate candidate =
                worker.holdfast.getElection(TargetLock.ELECTION.lockName()).join(this)) {
            while (!worker.isDone()) {
                ObservedLease observed = unserved.getAndSet(null);
                if (observed == null) {
                    LockSupport.park();
                    continue;
                }
                observed.work(300 * MILLI + worker.anyLength(4));
                if (worker.end(observed) && !worker.isDone()) {
                    resign(candidate, observed.lease());
                }
            }
        }
    }

    @Override
    public void elected(Lease lease) {
        if (term.wasGranted()) {
            worker.misbehaved("elected twice with no deposal in between");
            askAgain();
        }
        term.granted(lease, false);
        unserved.set(term);
        LockSupport.unpark(thread);
    }

    @Override
    public void deposed(Optional<LeaseLoss> loss) {
        if (!term.wasGranted()) {
            worker.misbehaved("deposed without having been elected");
        } else if (loss.isPresent() && term.lease().isValid()) {
            worker.misbehaved("deposed by a loss, but the lease is valid");
        } else if (loss.isPresent()) {
            term.tell(loss.get());
        }
        askAgain();
    }

    private void askAgain() {
        while (true) {
            try {
                term = worker.ask(TARGETS, 1, Worker.NO_LIMIT);
                return;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }

    /** A second try must not end the next term, whose end would not be on record. */
    private static void resign(Election.Candidate candidate, Lease lease) {
        while (true) {
            try {
                if (lease.isValid()) {
                    candidate.resign();
                }
                return;
            } catch (RuntimeException | Error e) {
                OutOfMemory.pauseOrThrow(e);
            }
        }
    }
}
