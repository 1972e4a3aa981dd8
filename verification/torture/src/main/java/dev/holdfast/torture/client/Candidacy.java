package dev.holdfast.torture.client;

import static dev.holdfast.torture.history.Span.MILLI;

import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.torture.history.Target;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;

/** A candidate that leads for a while and resigns. Being deposed counts as its loss listener. */
final class Candidacy implements Election.Listener {
    private static final List<Target> TARGETS = List.of(Target.ELECTION);

    private final Worker worker;
    private final BlockingQueue<Tenure> terms = new LinkedBlockingQueue<>();
    private final AtomicReference<Optional<Tenure>> term = new AtomicReference<>(Optional.empty());
    private volatile long call;
    private volatile boolean leaving;

    Candidacy(Worker worker) {
        this.worker = worker;
    }

    void run() throws InterruptedException {
        call = worker.ask(TARGETS, Worker.NO_LIMIT);
        try (Election.Candidate candidate =
                worker.holdfast.getElection(Target.ELECTION.lockName()).join(this)) {
            while (!leaving) {
                Tenure tenure = terms.take();
                tenure.work(300 * MILLI + worker.anyLength(4));
                boolean valid = worker.end(tenure);
                leaving = worker.isDone();
                if (valid && !leaving) {
                    candidate.resign();
                }
            }
        }
    }

    @Override
    public void elected(Lease lease) {
        Tenure tenure = new Tenure(worker.site, call, TARGETS, lease, 1, OptionalLong.empty());
        if (term.getAndSet(Optional.of(tenure)).isPresent()) {
            worker.misbehaved("elected twice with no deposal in between");
        }
        terms.add(tenure);
    }

    @Override
    public void deposed(Optional<LeaseLoss> loss) {
        Optional<Tenure> ended = term.getAndSet(Optional.empty());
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
