package dev.holdfast.engine.support;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Futures;
import dev.holdfast.util.RunningTimer;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Calls that make one store operation, and repeat it after a failure for a few seconds. */
public final class StoreQueries {
    public static final long LIMIT = 3000 * Scheduler.MILLI;

    private static final long FIRST_BACK_OFF = 10 * Scheduler.MILLI;
    private static final long LAST_BACK_OFF = 250 * Scheduler.MILLI;

    private final Scheduler scheduler;
    private final PendingCalls pendingCalls;
    private final Set<Query<?>> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public StoreQueries(Scheduler scheduler, PendingCalls pendingCalls) {
        this.pendingCalls = pendingCalls;
        this.scheduler = scheduler;
    }

    /** Returns how long to wait after a failure that follows {@code earlierFailures} others. */
    public static long backOff(int earlierFailures) {
        return Math.min(FIRST_BACK_OFF << Math.min(earlierFailures, 8), LAST_BACK_OFF);
    }

    /** Blocks, whatever the interrupt status. The operation is given the number of attempts before it. */
    public <T> T ask(String verb, String name, IntFunction<CompletableFuture<T>> operation) {
        return ask(verb + " lock " + Text.quote(name), operation);
    }

    /** The same, for an action that is not on one lock. */
    public <T> T ask(String action, IntFunction<CompletableFuture<T>> operation) {
        return Futures.resultOf(start(action, LIMIT, operation));
    }

    /** Like {@link #ask}, without blocking, for up to {@code limit} nanoseconds. It completes on any thread. */
    public <T> CompletableFuture<T> start(
            String verb, String name, long limit, IntFunction<CompletableFuture<T>> operation) {
        return start(verb + " lock " + Text.quote(name), limit, operation);
    }

    /** Ends the open calls, whose timers are about to stop. */
    public void close() {
        closed = true;
        open.forEach(Query::giveUp);
    }

    private <T> CompletableFuture<T> start(String action, long limit, IntFunction<CompletableFuture<T>> operation) {
        Query<T> query = new Query<>(operation);
        CompletableFuture<T> result = new CompletableFuture<>();
        RunningTimer timer = RunningTimer.start(scheduler, limit, query::giveUp);
        scheduler.retries().whenDone(query.result, (value, givenUp) -> {
            timer.cancel();
            if (open.remove(query)) {
                pendingCalls.remove();
            }
            if (givenUp == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(error(action, query.lastFailure));
            }
        });
        open.add(query);
        pendingCalls.add();
        if (closed) {
            query.giveUp();
        }
        query.attempt(0);
        return result;
    }

    private RuntimeException error(String action, @Nullable Throwable lastFailure) {
        if (closed) {
            return new IllegalStateException("Could not " + action + ": the Holdfast client is closed");
        }
        return lastFailure instanceof IllegalArgumentException wrong ? wrong : Errors.storeFailure(action, lastFailure);
    }

    private final class Query<T> {
        final IntFunction<CompletableFuture<T>> operation;
        final CompletableFuture<T> result = new CompletableFuture<>();
        volatile @Nullable Throwable lastFailure;

        Query(IntFunction<CompletableFuture<T>> operation) {
            this.operation = operation;
        }

        void attempt(int earlier) {
            if (result.isDone()) {
                return;
            }
            scheduler.retries().whenDone(operation.apply(earlier), (value, failure) -> {
                if (failure == null) {
                    result.complete(value);
                    return;
                }
                lastFailure = failure;
                if (lastFailure instanceof ConfigurationException
                        || lastFailure instanceof NotSentException
                        || lastFailure instanceof IllegalArgumentException) {
                    giveUp();
                } else {
                    scheduler.at(scheduler.now() + backOff(earlier), () -> attempt(earlier + 1));
                }
            });
        }

        void giveUp() {
            result.cancel(false);
        }
    }
}
