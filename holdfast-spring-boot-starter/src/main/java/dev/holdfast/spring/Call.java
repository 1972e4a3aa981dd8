package dev.holdfast.spring;

import dev.holdfast.Holdfast;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** One call of an annotated method. */
record Call(Plan plan, Holdfast holdfast, MethodInvocation invocation) {

    @Nullable
    Object run() throws Throwable {
        return switch (plan.shape()) {
            case BLOCKING -> runBlocking();
            case STAGE -> new StageCall(this).start();
            case MONO -> ReactiveCall.mono(this);
            case FLUX -> ReactiveCall.flux(this);
        };
    }

    List<Want> wants() {
        return plan.wants().of(holdfast, invocation.getArguments());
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

    private @Nullable Object runBlocking() throws Throwable {
        Claim claim = new Claim(plan.waitFor());
        Object result;
        try {
            result = take(claim) ? Scope.inside(Scope.current(), claim.holds()).run(invocation) : plan.nothing();
        } catch (Throwable failure) {
            claim.releaseHere()
                    .handle((nothing, ofRelease) -> Failures.primary(failure, ofRelease))
                    .join();
            throw failure;
        }
        Failures.join(claim.releaseHere());
        return result;
    }

    /** Returns false if the call is to be skipped. */
    private boolean take(Claim claim) throws Exception {
        try {
            ThreadTransactions.watch();
            claim.want(wants(), ThreadTransactions.reentrant());
            claim.takeForThread();
            return true;
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (RuntimeException e) {
            if (plan.skipsOn(e)) {
                return false;
            }
            throw e;
        }
    }
}
