package dev.holdfast.engine;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One candidate: it waits for the lock, serves a {@link Tenure} and waits again. It has no thread of its own. */
final class Candidacy implements Election.Candidate {
    private static final Logger log = LoggerFactory.getLogger(Election.class);

    /** How long a candidate sits out after a failure. */
    private static final long PAUSE = 1000 * Terms.MILLI;

    private final Acquirer acquirer;
    private final Engine engine;
    private final Claimant claimant;
    private final Election.Listener listener;
    private final Set<CompletableFuture<Lease>> awaiting = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Waiter waiter;
    private volatile @Nullable Tenure tenure;
    /** The latest lease for which {@code elected} has returned. */
    private volatile @Nullable Lease inOffice;

    private volatile boolean closed;
    private volatile boolean failing;

    Candidacy(Acquirer acquirer, Election.Listener listener) {
        this.acquirer = acquirer;
        this.listener = listener;
        engine = acquirer.engine();
        claimant = engine.claimant(acquirer.terms());
    }

    @Override
    public Optional<Lease> lease() {
        Tenure present = tenure;
        return present != null && present.lease.isValid() ? Optional.of(present.lease) : Optional.empty();
    }

    @Override
    public Lease awaitLeadership() throws InterruptedException {
        acquirer.throwIfInterrupted();
        CompletableFuture<Lease> elected = awaitLeadershipAsync();
        try {
            return resultOf(elected);
        } finally {
            elected.cancel(false);
        }
    }

    @Override
    public Optional<Lease> awaitLeadership(Duration wait) throws InterruptedException {
        long until = engine.scheduler.now() + Limits.waitNanos(wait);
        acquirer.throwIfInterrupted();
        CompletableFuture<Lease> elected = awaitLeadershipAsync();
        CompletableFuture<Optional<Lease>> result = elected.thenApply(Optional::of);
        Scheduler.Timer limit = engine.scheduler.at(until, () -> giveUp(result));
        try {
            return resultOf(result);
        } finally {
            limit.cancel();
            elected.cancel(false);
        }
    }

    @Override
    @SuppressWarnings("CollectionUndefinedEquality") // Identity is meant.
    public CompletableFuture<Lease> awaitLeadershipAsync() {
        CompletableFuture<Lease> elected = new CompletableFuture<>();
        awaiting.add(elected);
        var unused = elected.whenComplete((lease, failure) -> awaiting.remove(elected));
        // After joining the others, so that news which comes in between is not missed.
        Lease present = inOffice;
        if (closed) {
            elected.completeExceptionally(whyClosed());
        } else if (present != null && present.isValid()) {
            elected.complete(present);
        }
        return elected;
    }

    @Override
    public void resign() {
        Tenure present = tenure;
        if (present != null) {
            present.resign();
        }
    }

    @Override
    public void close() {
        leave();
        resign();
    }

    @Override
    public String toString() {
        String state = isLeader() ? "leading" : closed ? "closed" : "waiting";
        return "Candidate[" + Text.quote(acquirer.name()) + ", " + state + "]";
    }

    /** Takes a place at the back of the race. */
    void enter() {
        if (closed) {
            return;
        }
        Waiter entered = engine.startWait(
                acquirer.name(), acquirer.terms(), claimant, Waiter.Ownership.ASYNC_HANDLE, Scheduler.NEVER);
        waiter = entered;
        if (closed) {
            engine.withdraw(entered);
        }
        var unused = entered.outcome.thenAccept(outcome -> engine.callbacks.run(() -> {
            entered.report(outcome, engine.scheduler.now());
            if (outcome instanceof Waiter.Won won) {
                serve(won.lease());
            } else if (outcome instanceof Waiter.Failed failed) {
                failed(failed.error());
            }
        }));
    }

    private void serve(HeldLease won) {
        failing = false;
        Tenure term = new Tenure(engine, won, listener);
        tenure = term;
        if (closed) {
            var unused = term.lease.startRelease();
        }
        boolean accepted = term.begin();
        inOffice = term.lease;
        for (CompletableFuture<Lease> elected : List.copyOf(awaiting)) {
            // Each on its own, because what depends on one may block.
            engine.callbacks.run(() -> {
                if (term.lease.isValid()) {
                    elected.complete(term.lease);
                }
            });
        }
        var unused = term.ended().thenRun(accepted ? () -> engine.callbacks.run(this::enter) : this::enterAfterPause);
    }

    private void failed(RuntimeException error) {
        if (engine.isClosed()) {
            leave();
            return;
        }
        if (!failing) {
            failing = true;
            log.warn("A candidate in election {} keeps trying: {}", Text.quote(acquirer.name()), error.getMessage());
        }
        if (error instanceof ConfigurationException) {
            failAwaiting(error);
        }
        enterAfterPause();
    }

    /** Waits as a query that is never answered, because unlike a timer that also ends when the client closes. */
    private void enterAfterPause() {
        var unused = engine.queries
                .start("take", acquirer.name(), PAUSE, attempt -> new CompletableFuture<Boolean>())
                .whenComplete((never, end) -> engine.callbacks.run(this::enter));
    }

    /** Only the store can tell whether another leads or nobody can be elected. */
    private void giveUp(CompletableFuture<Optional<Lease>> result) {
        if (result.isDone()) {
            return;
        }
        var unused = engine.queries
                .start("take", acquirer.name(), Engine.ANSWER_WAIT, attempt -> engine.store.holder(acquirer.name()))
                .whenComplete((holder, failure) -> {
                    if (failure == null) {
                        result.complete(Optional.empty());
                    } else {
                        result.completeExceptionally(failure);
                    }
                });
    }

    private void leave() {
        closed = true;
        Waiter entered = waiter;
        if (entered != null) {
            engine.withdraw(entered);
        }
        failAwaiting(whyClosed());
    }

    private void failAwaiting(RuntimeException error) {
        List.copyOf(awaiting).forEach(elected -> engine.callbacks.run(() -> elected.completeExceptionally(error)));
    }

    private IllegalStateException whyClosed() {
        return engine.isClosed()
                ? Errors.closed(acquirer.name())
                : new IllegalStateException(
                        "This candidate has left election " + Text.quote(acquirer.name()) + ". Join it again.");
    }

    private static <T> T resultOf(CompletableFuture<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException error ? error : new IllegalStateException(e);
        }
    }
}
