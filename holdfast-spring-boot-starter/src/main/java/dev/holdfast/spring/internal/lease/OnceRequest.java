package dev.holdfast.spring.internal.lease;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Once;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.spring.AlreadyDoneException;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of an {@code @Idempotent} method. It succeeds if the method returns and its transaction commits. */
public final class OnceRequest extends RunRequest implements LeaseRequest {
    private final Lock lock;
    private final Duration memory;
    private final Duration wait;
    private final boolean leavesCallersTransaction;

    /** The earlier call whose lease a transaction has kept, and that this one repeats. */
    private volatile @Nullable OnceRequest earlier;

    // Guarded by this.
    private boolean methodEnded;
    private boolean failed;
    private boolean rolledBack;

    /** {@code leavesCallersTransaction} says that the method suspends it, so that its fate does not matter. */
    public OnceRequest(Lock lock, Duration memory, Duration wait, boolean leavesCallersTransaction) {
        this.lock = lock;
        this.memory = memory;
        this.wait = wait;
        this.leavesCallersTransaction = leavesCallersTransaction;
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
            first.beginAgain();
            earlier = first;
        }
        return true;
    }

    @Override
    public @Nullable Throwable unlessSkipped(Throwable failure) {
        return failure instanceof AlreadyDoneException ? null : failure;
    }

    @Override
    public void ended(boolean granted, @Nullable Throwable failure) {
        Objects.requireNonNullElse(earlier, this).noteEnd(granted && failure == null);
    }

    /** Of the transactions inside the method, the last one counts: that is the method's own, if it has one. */
    @Override
    public synchronized void transactionEnded(boolean committed) {
        if (!methodEnded || !leavesCallersTransaction) {
            rolledBack = !committed;
            failed |= methodEnded && !committed;
        }
    }

    @Override
    public void releasing() {
        taskEnded(hasSucceeded());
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
        return outcome == Outcome.ALREADY_DONE
                ? new AlreadyDoneException(lock.name())
                : new LockTimeoutException(
                        "A call for " + Text.quote(lock.name()) + " is still running", lock.name(), null);
    }

    private synchronized void noteEnd(boolean returned) {
        methodEnded = true;
        failed |= !returned;
    }

    private synchronized void beginAgain() {
        if (!failed && !(rolledBack && leavesCallersTransaction)) {
            throw methodEnded ? refusal(Outcome.ALREADY_DONE) : refusal(Outcome.RUNNING_ELSEWHERE);
        }
        methodEnded = false;
        failed = false;
        rolledBack = false;
    }

    private synchronized boolean hasSucceeded() {
        return methodEnded && !failed && !rolledBack;
    }

    private Once once() {
        return lock.holdfast().getOnce(lock.name(), lock.options()).rememberingFor(memory);
    }
}
