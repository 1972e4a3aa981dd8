package dev.holdfast.engine.recipes;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Election;
import dev.holdfast.Lease;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.Waiter;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.lease.LeaseOwner;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Renewal;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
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

/** One candidate: it waits for the lock, serves a {@link LeaderTerm} and waits again. It has no thread of its own. */
final class ElectionCandidate implements Election.Candidate {
    private static final Logger log = LoggerFactory.getLogger(Election.class);

    private static final LeaderTerm.FailureLog LISTENER_FAILURES = new LeaderTerm.FailureLog(
            log,
            "The leader of election {} failed to take office, and resigns",
            "The leader of election {} failed on being deposed");

    /** How long a candidate sits out after a failure. */
    private static final long PAUSE = 1000 * Scheduler.MILLI;

    private final Acquirer acquirer;
    private final ClientContext context;
    private final Claimant claimant;
    private final Election.Listener listener;
    private final Set<CompletableFuture<Lease>> awaiting = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Waiter waiter;
    private volatile @Nullable LeaderTerm term;
    /** The latest lease for which {@code elected} has returned. */
    private volatile @Nullable Lease inOffice;

    private volatile boolean closed;
    private volatile boolean failing;

    ElectionCandidate(Acquirer acquirer, Election.Listener listener) {
        this.acquirer = acquirer;
        this.listener = listener;
        context = acquirer.context();
        claimant = acquirer.claimant();
    }

    @Override
    public Optional<Lease> lease() {
        LeaderTerm present = term;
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
        long until = context.scheduler.now() + Limits.waitNanos(wait);
        acquirer.throwIfInterrupted();
        CompletableFuture<Lease> elected = awaitLeadershipAsync();
        CompletableFuture<Optional<Lease>> result = elected.thenApply(Optional::of);
        Scheduler.Timer limit = context.scheduler.at(until, () -> giveUp(result));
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
        context.retries.whenDone(elected, () -> awaiting.remove(elected));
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
        LeaderTerm present = term;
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

    /** Takes a place at the back of the queue. */
    void enter() {
        if (closed) {
            return;
        }
        Waiter entered = new Waiter(
                acquirer,
                claimant,
                LeaseOwner.Kind.CANDIDATE,
                Scheduler.NEVER,
                ended -> context.callbacks.runTermListener(() -> waitEnded(ended)));
        waiter = entered;
        if (closed) {
            entered.withdraw();
        }
        // Last, so that if anything here fails and is repeated, the candidate does not wait twice.
        entered.start();
    }

    private void waitEnded(Waiter ended) {
        ended.tellProbe();
        if (ended.outcome() instanceof Waiter.Won won) {
            serve(won.lease());
        } else if (ended.outcome() instanceof Waiter.Failed failed) {
            failed(failed.error());
        }
    }

    private void serve(HeldLease won) {
        failing = false;
        LeaderTerm earlier = term;
        LeaderTerm begun = earlier != null && earlier.lease.id().equals(won.id())
                ? earlier
                : new LeaderTerm(context, won, listener, LISTENER_FAILURES);
        term = begun;
        if (closed) {
            var unused = begun.lease.startRelease();
        }
        boolean accepted = begun.begin();
        inOffice = begun.lease;
        for (CompletableFuture<Lease> elected : List.copyOf(awaiting)) {
            // Each on its own, because what depends on one may block.
            context.callbacks.run(() -> {
                if (begun.lease.isValid()) {
                    elected.complete(begun.lease);
                }
            });
        }
        context.retries.whenDone(
                begun.ended(), accepted ? () -> context.callbacks.run(this::enter) : this::enterAfterPause);
    }

    private void failed(RuntimeException error) {
        if (context.isClosed()) {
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
        context.retries.whenDone(
                context.queries.start("take", acquirer.name(), PAUSE, attempt -> new CompletableFuture<Boolean>()),
                () -> context.callbacks.run(this::enter));
    }

    /** Only the store can tell whether another leads or nobody can be elected. */
    private void giveUp(CompletableFuture<Optional<Lease>> result) {
        if (result.isDone()) {
            return;
        }
        context.retries.whenDone(
                context.queries.start("take", acquirer.name(), ClientContext.ANSWER_WAIT, attempt -> reachStore()),
                (reached, failure) -> {
                    if (failure == null) {
                        result.complete(Optional.empty());
                    } else {
                        result.completeExceptionally(failure);
                    }
                });
    }

    /** Renewing a grant that was never made changes nothing, and every store can do it. */
    private CompletableFuture<Boolean> reachStore() {
        String name = acquirer.name();
        CompletableFuture<?> reply = context.store.lacks(InspectableStore.class)
                ? context.store.renew(new Renewal(name, context.ids.idOf(context.ids.nextSerial()), 1, null))
                : context.store.holder(name);
        return reply.thenApply(any -> true);
    }

    private void leave() {
        closed = true;
        Waiter entered = waiter;
        if (entered != null) {
            entered.withdraw();
        }
        failAwaiting(whyClosed());
    }

    private void failAwaiting(RuntimeException error) {
        List.copyOf(awaiting).forEach(elected -> context.callbacks.run(() -> elected.completeExceptionally(error)));
    }

    private IllegalStateException whyClosed() {
        return context.isClosed()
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
