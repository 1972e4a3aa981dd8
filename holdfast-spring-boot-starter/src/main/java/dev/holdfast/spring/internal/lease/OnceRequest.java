package dev.holdfast.spring.internal.lease;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Once;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.util.Text;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of an {@code @Idempotent} method. It succeeds if the method returns and its transaction commits. */
public final class OnceRequest extends RunRequest implements LeaseRequest {
    private final Lock lock;
    private final Duration memory;
    private final Duration wait;
    private final Function<String, RuntimeException> alreadyDone;
    private final boolean reactive;
    private final Attempt own;

    private volatile @Nullable RuntimeException duplicate;

    /** A retry inside a transaction that has kept this call's lease puts its own here. */
    private volatile Attempt attempt;

    public OnceRequest(
            Lock lock,
            Duration memory,
            Duration wait,
            Function<String, RuntimeException> alreadyDone,
            Method method,
            boolean reactive) {
        this.lock = lock;
        this.memory = memory;
        this.wait = wait;
        this.alreadyDone = alreadyDone;
        this.reactive = reactive;
        own = new Attempt(method);
        attempt = own;
    }

    /** Tells the innermost call of this method which transactions have its work, as seen from inside its own advice for those. */
    public static void runsIn(@Nullable LeaseScope scope, Method method, List<TransactionOutcome> transactions) {
        LeaseScope.holdsOf(scope).stream()
                .flatMap(hold -> hold.request instanceof OnceRequest once ? Stream.of(once.attempt) : Stream.empty())
                .filter(attempt -> attempt.method.equals(method))
                .findFirst()
                .ifPresent(attempt -> attempt.withTheWork = transactions);
    }

    @Override
    public Lock lock() {
        return lock;
    }

    @Override
    public Lease acquire(Duration same) throws InterruptedException {
        return acquire();
    }

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration same) {
        return acquireAsync();
    }

    /** A second proxy, or a second method with the same key, is inside the same run. */
    @Override
    public boolean mayReenter(LeaseRequest held, boolean ofEnclosingCall) {
        if (!lock.isSameLock(held.lock())) {
            return false;
        }
        if (!(held instanceof OnceRequest first)) {
            throw new IllegalMonitorStateException("The key " + Text.quote(lock.name()) + " is a lock that this call"
                    + " already holds, so it could never run. Give @Idempotent a name of its own.");
        }
        if (!ofEnclosingCall) {
            if (!first.attempt.hasFailed()) {
                throw refusal(first.attempt.ended ? Outcome.ALREADY_DONE : Outcome.RUNNING_ELSEWHERE);
            }
            first.attempt = own;
        }
        return true;
    }

    @Override
    public @Nullable Throwable unlessSkipped(Throwable failure) {
        return failure.equals(duplicate) ? null : failure;
    }

    @Override
    public void calledIn(List<TransactionOutcome> transactions) {
        own.callers = transactions;
        own.withTheWork = transactions;
    }

    @Override
    public void ended(boolean granted, @Nullable Throwable failure) {
        own.cancelled = reactive && failure instanceof CancellationException;
        own.returned = granted && failure == null;
        own.ended = true;
    }

    @Override
    public void releasing() {
        taskEnded(attempt.ended && !attempt.hasFailed());
    }

    @Override
    @Nullable
    Start start() throws InterruptedException {
        return once() instanceof EngineAccess.ForOnce once ? once.start(wait) : null;
    }

    @Override
    CompletableFuture<Outcome> runAsync(Function<Lease, CompletionStage<?>> task) {
        return once().runAsync(wait, task);
    }

    @Override
    RuntimeException refusal(Outcome outcome) {
        if (outcome != Outcome.ALREADY_DONE) {
            return new LockTimeoutException(
                    "A call for " + Text.quote(lock.name()) + " is still running", lock.name(), null);
        }
        RuntimeException done = alreadyDone.apply(lock.name());
        duplicate = done;
        return done;
    }

    private Once once() {
        return lock.holdfast().getOnce(lock.name(), lock.options()).rememberingFor(memory);
    }

    private static final class Attempt {
        final Method method;
        volatile List<TransactionOutcome> callers = List.of();
        volatile List<TransactionOutcome> withTheWork = List.of();
        volatile boolean returned;
        volatile boolean cancelled;
        volatile boolean ended;

        Attempt(Method method) {
            this.method = method;
        }

        boolean hasFailed() {
            return (ended && !returned && !(cancelled && hasCommittedItsOwn()))
                    || withTheWork.stream().anyMatch(TransactionOutcome::isUndone);
        }

        /** A cancellation does not stop a reactive commit that has begun, and only finished work gets that far. */
        private boolean hasCommittedItsOwn() {
            return withTheWork.stream().anyMatch(one -> one.isCommitted() && !callers.contains(one));
        }
    }
}
