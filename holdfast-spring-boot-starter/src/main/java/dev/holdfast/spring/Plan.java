package dev.holdfast.spring;

import dev.holdfast.Holdfast;
import dev.holdfast.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an annotation asks of each call of its method.
 *
 * @param nothing what a skipped call returns
 * @param onExecutor whether {@code @Async} has chosen the thread, which may then block and must run the method
 */
record Plan(
        Wants wants,
        Duration waitFor,
        Shape shape,
        boolean skips,
        @Nullable Object nothing,
        boolean onExecutor) {

    static Plan of(Site site, Wants wants, Duration waitFor, boolean skips) {
        site.checkInterceptable();
        Shape shape = Shape.of(site);
        return new Plan(wants, waitFor, shape, skips, skips ? shape.nothing(site) : null, site.isAsync());
    }

    /** Tells whether this failure to acquire means that the call is skipped. An unreachable store never does. */
    boolean skipsOn(Throwable failure) {
        return skips && failure instanceof LockTimeoutException;
    }

    /** Names the leases of one call, in the order in which they are taken. */
    @FunctionalInterface
    interface Wants {
        List<Want> of(Holdfast holdfast, @Nullable Object[] arguments);
    }
}
