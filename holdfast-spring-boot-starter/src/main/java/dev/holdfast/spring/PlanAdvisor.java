package dev.holdfast.spring;

import java.lang.reflect.Method;
import java.util.function.BiPredicate;
import java.util.function.IntSupplier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.Ordered;

/** Puts advice around some methods. Its order is asked for late, when the transaction advisor's is known. */
final class PlanAdvisor extends StaticMethodMatcherPointcut implements PointcutAdvisor, Ordered {
    private final BiPredicate<Method, Class<?>> applies;
    private final MethodInterceptor advice;
    private final IntSupplier order;

    PlanAdvisor(BiPredicate<Method, Class<?>> applies, MethodInterceptor advice, IntSupplier order) {
        this.applies = applies;
        this.advice = advice;
        this.order = order;
    }

    @Override
    public boolean matches(Method method, Class<?> target) {
        return applies.test(method, target);
    }

    @Override
    public Pointcut getPointcut() {
        return this;
    }

    @Override
    public Advice getAdvice() {
        return advice;
    }

    @Override
    public int getOrder() {
        return order.getAsInt();
    }
}
