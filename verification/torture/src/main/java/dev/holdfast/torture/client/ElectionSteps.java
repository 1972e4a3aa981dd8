package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.TimeSpan.MILLI;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.torture.history.TargetLock;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;

/** A candidate that leads for a while and resigns. Being deposed counts as its loss listener. */
final class ElectionSteps implements Election.Listener {
    private static final List<TargetLock> TARGETS = List.of(TargetLock.ELECTION);

    private final Worker worker;
    private final BlockingQueue<ObservedLease> terms = new LinkedBlockingQueue<>();
    private final AtomicReference<Optional<ObservedLease>> term = new AtomicReference<>(Optional.empty());
    private volatile long call;
    private volatile boolean leaving;

    ElectionSteps(Worker worker) {
        this.worker = worker;
    }

    void run() throws InterruptedException {
        call = worker.ask(TARGETS, Worker.NO_LIMIT);
        try (Election.Candidate candidate =
                worker.holdfast.getElection(TargetLock.ELECTION.lockName()).join(this)) {
            while (!leaving) {
                ObservedLease observed = terms.take();
                observed.work(300 * MILLI + worker.anyLength(4));
                boolean valid = worker.end(observed);
                leaving = worker.isDone();
                if (valid && !leaving) {
                    candidate.resign();
                }
            }
        }
    }

    @Override
    public void elected(Lease lease) {
        ObservedLease observed = new ObservedLease(worker.context, call, TARGETS, lease, 1, OptionalLong.empty());
        if (term.getAndSet(Optional.of(observed)).isPresent()) {
            worker.misbehaved("elected twice with no deposal in between");
        }
        terms.add(observed);
    }

    @Override
    public void deposed(Optional<LeaseLoss> loss) {
        Optional<ObservedLease> ended = term.getAndSet(Optional.empty());
        if (ended.isEmpty()) {
            worker.misbehaved("deposed without having been elected");
        } else if (ended.get().lease().isValid() && loss.isPresent()) {
            worker.misbehaved("deposed by a loss, but the lease is valid");
        } else {
            loss.ifPresent(ended.get()::tell);
        }
        call = worker.ask(TARGETS, Worker.NO_LIMIT);
    }
}
