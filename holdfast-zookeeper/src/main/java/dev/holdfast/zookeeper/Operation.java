package dev.holdfast.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.util.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One call of the store interface, on its way through the {@link Dispatcher}. */
final class Operation<T> {
    enum Kind {
        /** Overtakes the others. */
        RENEWAL,
        /** Runs even after its time-out or without a connection, so that its node goes as soon as there is one. */
        RELEASE,
        OTHER
    }

    final CompletableFuture<T> result = new CompletableFuture<>();

    private final Kind kind;
    private final Function<Session, CompletableFuture<T>> action;

    Operation(Kind kind, Function<Session, CompletableFuture<T>> action) {
        this.kind = kind;
        this.action = action;
    }

    /** Starts the action, unless the session cannot serve it, and runs {@code ended} once nothing is left to do. */
    void start(Session session, Runnable ended) {
        RuntimeException refusal = session.refusal();
        if (refusal != null) {
            result.completeExceptionally(refusal);
        }
        if (result.isDone() && kind != Kind.RELEASE) {
            ended.run();
            return;
        }
        var unused = completedFuture(session).thenCompose(action).whenComplete((value, failure) -> {
            Throwable cause = failure == null ? null : Futures.unwrap(failure);
            if (cause instanceof Error && kind == Kind.RELEASE) {
                session.abandon("a release was cut short by " + cause);
            }
            ended.run();
            if (cause == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(
                        cause instanceof Error
                                ? new StoreUnavailableException("a call to ZooKeeper was cut short by " + cause, cause)
                                : cause);
            }
        });
    }
}
