package dev.holdfast.spring.internal.advice;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.internal.fence.OpenTransaction;
import dev.holdfast.spring.internal.fence.ThreadLeases;
import dev.holdfast.spring.internal.lease.CallLeases;
import dev.holdfast.spring.internal.lease.Failures;
import dev.holdfast.spring.internal.lease.LeaseRequest;
import dev.holdfast.spring.internal.lease.LeaseScope;
import dev.holdfast.spring.internal.lease.SharedLease;
import dev.holdfast.spring.internal.plan.MethodPlan;
import dev.holdfast.spring.internal.transaction.ThreadTransactions;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.util.ReflectionUtils;

/** One call of an annotated method. */
record LockedCall(MethodPlan plan, Holdfast holdfast, MethodInvocation invocation) {

    @Nullable
    Object run() throws Throwable {
        return switch (plan.returnKind()) {
            case BLOCKING -> runBlocking();
            case STAGE -> new StageCall(this).start();
            case MONO -> ReactiveCall.mono(this);
            case FLUX -> ReactiveCall.flux(this);
            case SUSPENDING, FLOW -> CoroutineCall.start(this);
        };
    }

    List<LeaseRequest> requests() {
        return plan.requests().of(holdfast, (ProxyMethodInvocation) invocation);
    }

    /** Runs the method, and the advice before it, on this thread. It can be called again for each subscription. */
    static @Nullable Object proceed(LeaseScope scope, MethodInvocation invocation) throws Throwable {
        // The first lock may have been lost while the call waited for the last.
        scope.own().forEach(SharedLease::check);
        OpenTransaction.enter(scope.own(), invocation);
        MethodInvocation rest = ((ProxyMethodInvocation) invocation).invocableClone();
        try {
            // Aspects look for the invocation on their thread, which need not be the caller's.
            return scope.run(() -> ExposeInvocationInterceptor.INSTANCE.invoke(rest));
        } finally {
            ThreadTransactions.dependOn(scope.own());
        }
    }

    /** Returns what to throw for an interrupted wait: the exception itself only if the method declares it. */
    Exception interrupted(InterruptedException interrupt) {
        if (ReflectionUtils.declaresException(invocation.getMethod(), InterruptedException.class)) {
            return interrupt;
        }
        Thread.currentThread().interrupt();
        CancellationException cancelled = new CancellationException(
                "Interrupted while " + invocation.getMethod().getName() + " waited for its lock");
        cancelled.initCause(interrupt);
        return cancelled;
    }

    CallLeases newLeases() {
        return new CallLeases(plan.waitFor(), plan.skips());
    }

    private @Nullable Object runBlocking() throws Throwable {
        CallLeases leases = newLeases();
        Object result;
        try {
            result = take(leases)
                    ? proceed(LeaseScope.inside(LeaseScope.current(), leases.holds()), invocation)
                    : plan.nothing();
        } catch (Throwable failure) {
            leases.release(failure, true).exceptionally(same -> null).join();
            throw failure;
        }
        Failures.join(leases.release(null, true));
        return result;
    }

    /** Returns false if the call is to be skipped. */
    private boolean take(CallLeases leases) throws Throwable {
        try {
            ThreadTransactions.watch();
            leases.ask(requests(), LeaseScope.current(), ThreadTransactions.kept(), ThreadTransactions.enclosing());
            ThreadLeases.takeForAnnotation(() -> leases.take(true));
            return true;
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (RuntimeException e) {
            Throwable failure = leases.unlessSkipped(e);
            if (failure != null) {
                throw failure;
            }
            return false;
        }
    }
}
