package dev.holdfast.spring.internal.plan;

import dev.holdfast.Holdfast;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an annotation asks of each call of its method.
 *
 * @param nothing what a skipped call returns
 * @param onExecutor whether {@code @Async} has chosen the thread, which may then block and must run the method
 */
public record MethodPlan(
        Requests requests,
        Duration waitFor,
        ReturnKind returnKind,
        boolean skips,
        @Nullable Object nothing,
        boolean onExecutor) {

    static MethodPlan of(AnnotatedMethod annotated, Requests requests, Duration waitFor, boolean skips) {
        annotated.checkInterceptable();
        ReturnKind returnKind = ReturnKind.of(annotated);
        return new MethodPlan(
                requests,
                waitFor,
                returnKind,
                skips,
                skips ? returnKind.nothing(annotated) : null,
                annotated.isAsync());
    }

    /** Tells whether this failure to acquire means that the call is skipped. An unreachable store never does. */
    public boolean skipsOn(Throwable failure) {
        return skips && failure instanceof LockTimeoutException;
    }

    /** Names the leases of one call, in the order in which they are taken. */
    @FunctionalInterface
    public interface Requests {
        List<LeaseRequest> of(Holdfast holdfast, @Nullable Object[] arguments);
    }
}
