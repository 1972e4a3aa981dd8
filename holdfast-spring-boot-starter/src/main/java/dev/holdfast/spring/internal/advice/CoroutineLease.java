package dev.holdfast.spring.internal.advice;

import dev.holdfast.Lease;
import dev.holdfast.spring.internal.fence.OpenTransaction;
import dev.holdfast.spring.internal.lease.LeaseScope;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;

/**
 * Carries a scope in a Kotlin coroutine's context, and puts it on every thread on which that coroutine runs. That gives the
 * coroutine {@code CurrentLease}, re-entry and the fence.
 *
 * <p>It also notes the coroutines that run with it. Spring runs each suspending function behind a proxy in a coroutine with
 * no parent, and does not wait for it after a cancellation, so there is no other way to learn when that work has stopped.
 */
public final class CoroutineLease extends AbstractCoroutineContextElement
        implements ThreadContextElement<@Nullable LeaseScope> {
    static final CoroutineContext.Key<CoroutineLease> KEY = new CoroutineContext.Key<>() {};

    final LeaseScope scope;
    private final @Nullable CoroutineLease outer;
    private final Map<Job, CompletableFuture<Void>> running = new ConcurrentHashMap<>();

    // Guarded by this.
    private @Nullable Job first;
    private @Nullable CancellationException cancellation;

    CoroutineLease(LeaseScope scope, CoroutineContext caller) {
        super(KEY);
        this.scope = scope;
        this.outer = caller.get(KEY);
    }

    /** Does for a block of {@code holdfast-kotlin} what {@code CurrentLease.runWith} does for a thread. */
    public static CoroutineLease showing(Lease lease, CoroutineContext caller) {
        OpenTransaction.enter(lease);
        return new CoroutineLease(LeaseScope.showing(lease), caller);
    }

    /** Completes when the coroutines that have been cancelled have ended. Any other was detached on purpose. */
    public CompletableFuture<Void> cancelledWorkEnded() {
        CompletableFuture<?>[] ends = running.entrySet().stream()
                .filter(entry ->
                        entry.getKey().isCancelled() && !entry.getValue().isDone())
                .map(Map.Entry::getValue)
                .toArray(CompletableFuture<?>[]::new);
        // While they wind down, they may start and cancel more.
        return ends.length == 0
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.allOf(ends).thenCompose(ended -> cancelledWorkEnded());
    }

    @Override
    public @Nullable LeaseScope updateThreadContext(CoroutineContext context) {
        Job job = context.get(Job.Key);
        if (job != null && !running.containsKey(job)) {
            for (CoroutineLease lease = this; lease != null; lease = lease.outer) {
                lease.note(job);
                lease.cancelIfAsked(job);
            }
        }
        return LeaseScope.replace(scope);
    }

    @Override
    public void restoreThreadContext(CoroutineContext context, @Nullable LeaseScope before) {
        var unused = LeaseScope.replace(before);
    }

    /** Cancels the method's own coroutine, even if it has yet to start. The first cause stays. */
    void cancel(CancellationException cause) {
        Job job;
        synchronized (this) {
            if (cancellation != null) {
                return;
            }
            cancellation = cause;
            job = first;
        }
        if (job != null) {
            job.cancel(cause);
        }
    }

    private void note(Job job) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        if (running.putIfAbsent(job, ended) == null) {
            job.invokeOnCompletion(failure -> {
                running.remove(job);
                ended.complete(null);
                return Unit.INSTANCE;
            });
        }
    }

    /** Only the method's own coroutine is cancelled, so that {@code NonCancellable} keeps its meaning inside it. */
    private void cancelIfAsked(Job job) {
        CancellationException cause;
        synchronized (this) {
            // Advice that repeats the call starts the method again. After a cancellation, a new job is clean-up.
            if (first != null && (!first.isCompleted() || cancellation != null)) {
                return;
            }
            first = job;
            cause = cancellation;
        }
        if (cause != null) {
            job.cancel(cause);
        }
    }
}
