package dev.holdfast.spring.internal.advice;

import dev.holdfast.spring.internal.fence.ThreadLeases;
import dev.holdfast.spring.internal.lease.CallLeases;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.transaction.ThreadTransactions;
import dev.holdfast.util.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A call whose work ends when its stage completes. The caller hears of that once the locks are released. */
final class StageCall {
    private final LockedCall call;
    private final CallLeases leases;
    private final @Nullable LeaseScope outer = LeaseScope.current();
    private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();

    /** Guarded by this. Once the method has started, only the end of its stage releases its leases. */
    private boolean started;

    StageCall(LockedCall call) {
        this.call = call;
        this.leases = call.newLeases();
    }

    CompletableFuture<?> start() {
        var unusedWithdrawal = result.whenComplete((value, failure) -> withdraw());
        var unusedRun = take().whenComplete((nothing, failure) -> {
            if (failure == null) {
                run();
            } else {
                finish(call.plan().nothing(), leases.unlessSkipped(Futures.unwrap(failure)));
            }
        });
        return result;
    }

    private CompletableFuture<Void> take() {
        try {
            // Such a thread is no event loop, and the method must run on it: in the transaction, or on the executor.
            boolean stay = ThreadTransactions.watch() || call.plan().onExecutor();
            leases.ask(call.requests(), outer, ThreadTransactions.kept(), ThreadTransactions.enclosing());
            if (!stay) {
                return leases.takeAsync();
            }
            ThreadLeases.takeForAnnotation(() -> leases.take(false));
            return CompletableFuture.completedFuture(null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(call.interrupted(e));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void withdraw() {
        synchronized (this) {
            if (started) {
                return;
            }
        }
        leases.cancel();
    }

    private void run() {
        List<SharedLease> holds;
        synchronized (this) {
            if (result.isDone()) {
                return;
            }
            started = true;
            holds = leases.holds();
        }
        try {
            Object returned = LockedCall.proceed(LeaseScope.inside(outer, holds), call.invocation());
            if (!(returned instanceof CompletionStage<?> work)) {
                finish(null, null);
                return;
            }
            work.whenComplete(this::finish);
            var unused = result.whenComplete((value, failure) -> cancelIfAsked(work));
        } catch (Throwable e) {
            finish(null, e);
        }
    }

    /** Without the proxy, the caller would have cancelled this very future. */
    private void cancelIfAsked(CompletionStage<?> work) {
        if (result.isCancelled() && work instanceof Future<?> future) {
            future.cancel(true);
        }
    }

    private void finish(@Nullable Object value, @Nullable Throwable failure) {
        var unused = leases.release(failure, false).whenComplete((nothing, primary) -> {
            if (primary != null) {
                result.completeExceptionally(primary);
            } else {
                result.complete(value);
            }
        });
    }
}
