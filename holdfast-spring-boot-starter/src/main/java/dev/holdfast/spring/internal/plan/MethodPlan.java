package dev.holdfast.spring.internal.plan;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * What an annotation asks of each call of its method.
 *
 * @param client the name of the client's bean, or empty for the application's only or primary one
 * @param nothing what a skipped call returns
 * @param onExecutor whether {@code @Async} has chosen the thread, which may then block and must run the method
 */
public record MethodPlan(
        String client,
        Requests requests,
        Duration waitFor,
        ReturnKind returnKind,
        boolean skips,
        @Nullable Object nothing,
        boolean onExecutor) {

    static MethodPlan of(AnnotatedMethod annotated, String client, Requests requests, Duration waitFor, boolean skips) {
        annotated.checkInterceptable();
        ReturnKind kind = ReturnKind.of(annotated);
        return new MethodPlan(
                client, requests, waitFor, kind, skips, skips ? kind.nothing(annotated) : null, annotated.isAsync());
    }

    /** Names the leases of one call, in the order in which they are taken. */
    @FunctionalInterface
    public interface Requests {
        List<LeaseRequest> of(Holdfast holdfast, ProxyMethodInvocation call);
    }
}
