package dev.holdfast.spring;

import dev.holdfast.Lease;
import java.util.List;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/**
 * An annotated call that has its leases. It travels with the thread, or in Reactor's context.
 *
 * @param own the holds of this call
 * @param all those, and the holds of the calls around it
 */
record Scope(List<Hold> own, List<Hold> all) {
    private static final ThreadLocal<Scope> CURRENT = new ThreadLocal<>();

    static Scope inside(@Nullable Scope outer, List<Hold> own) {
        return new Scope(
                own, Stream.concat(own.stream(), holdsOf(outer).stream()).toList());
    }

    static @Nullable Scope current() {
        return CURRENT.get();
    }

    static List<Hold> holdsOf(@Nullable Scope scope) {
        return scope == null ? List.of() : scope.all;
    }

    Lease lease() {
        return new JointLease(own.stream().map(Hold::lease).toList(), () -> {
            throw new IllegalMonitorStateException("The annotation releases this lease. Do not close it.");
        });
    }

    /** Runs the method, and the advice before it, on this thread. It can be called again for each subscription. */
    @Nullable
    Object run(MethodInvocation invocation) throws Throwable {
        // The first lock may have been lost while the call waited for the last.
        own.forEach(Hold::check);
        Scope outer = CURRENT.get();
        CURRENT.set(this);
        try {
            // Aspects look for the invocation on their thread, which need not be the caller's.
            return ExposeInvocationInterceptor.INSTANCE.invoke(((ProxyMethodInvocation) invocation).invocableClone());
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
            ThreadTransactions.dependOn(own);
        }
    }
}
