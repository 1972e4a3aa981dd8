package dev.holdfast.spring.internal.advice;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.internal.plan.AnnotationIndex;
import dev.holdfast.spring.internal.plan.MethodPlan;
import dev.holdfast.spring.internal.plan.PlanCache;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;

/** The advice for one kind of annotation. */
record PlanInterceptor(PlanCache<?> plans, Function<String, Holdfast> clients) implements MethodInterceptor {

    /** Lists a bean, and the objects behind its proxies, from the outside in. */
    static Stream<Object> layersOf(@Nullable Object bean) {
        return Stream.iterate(bean, Objects::nonNull, AopProxyUtils::getSingletonTarget);
    }

    /** Returns the innermost advice of this kind in the bean's proxies, if there is any. */
    static @Nullable PlanInterceptor on(@Nullable Object bean, AnnotationIndex<?> kind) {
        if (!(bean instanceof Advised proxy)) {
            return null;
        }
        PlanInterceptor found = on(AopProxyUtils.getSingletonTarget(bean), kind);
        for (Advisor advisor : proxy.getAdvisors()) {
            if (found == null && advisor.getAdvice() instanceof PlanInterceptor own && own.plans.index.equals(kind)) {
                found = own;
            }
        }
        return found;
    }

    /** Returns the class for which the advisors were chosen. For a repository, that is its own proxy's. */
    static Class<?> targetClass(MethodInvocation invocation) {
        Object target = invocation.getThis();
        return target == null ? invocation.getMethod().getDeclaringClass() : target.getClass();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        // In a bean that is proxied twice, the inner advice has the bean's own plans. It re-enters what this one takes.
        PlanInterceptor inner = on(invocation.getThis(), plans.index);
        MethodPlan plan = (inner == null ? plans : inner.plans).find(invocation.getMethod(), targetClass(invocation));
        if (inner != null && plan.onExecutor()) {
            // There it may run on yet another thread, which could not re-enter.
            return invocation.proceed();
        }
        return new LockedCall(plan, clients.apply(plan.client()), invocation).run();
    }
}
