package dev.holdfast.spring;

import dev.holdfast.Lease;
import dev.holdfast.spring.internal.fence.OpenTransaction;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.util.Limits;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives a {@link WithLock}, {@link RunOnce} or {@link Idempotent} method its lease. */
public final class CurrentLease {

    private CurrentLease() {}

    /**
     * Returns the lease of the innermost annotated method that is running on this thread. A method that returns a stage,
     * a {@code Mono} or a {@code Flux} calls this before it returns; its operators also find the lease in Reactor's
     * context, under {@code Lease.class}.
     *
     * <p>With several locks, {@link Lease#token(String)} gives the token of each, and {@link Lease#token()} that of the
     * first name in sorted order. The annotation ends the lease, so its {@code close} methods throw {@link
     * IllegalMonitorStateException}.
     *
     * @throws IllegalStateException if there is no such method
     */
    public static Lease get() {
        LeaseScope scope = LeaseScope.current();
        if (scope == null) {
            throw new IllegalStateException("No @WithLock or @RunOnce method is running on this thread. Call the method"
                    + " from another bean, not through \"this\", and get the lease before going to another thread."
                    + " In a unit test, use CurrentLease.runWith.");
        }
        return scope.lease();
    }

    /**
     * Runs code for which {@link #get()} returns this lease, so that a unit test can call an annotated method without
     * Spring. It neither takes nor releases a lock. With the fence on, the transactions of the code are fenced by
     * the lease, so this also carries a lease to another thread.
     */
    public static void runWith(Lease lease, Runnable action) {
        Limits.present("The action", action);
        scopeOf(lease).run(() -> {
            action.run();
            return lease;
        });
    }

    /** Like {@link #runWith}, for code that has a result or throws a checked exception. */
    public static <T extends @Nullable Object> T callWith(Lease lease, Callable<T> action) throws Exception {
        Limits.present("The action", action);
        return scopeOf(lease).<T, Exception>run(action::call);
    }

    private static LeaseScope scopeOf(Lease lease) {
        OpenTransaction.enter(Limits.present("The lease", lease));
        return LeaseScope.showing(lease);
    }
}
