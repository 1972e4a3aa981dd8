package dev.holdfast.spring.internal.advice;

import java.lang.reflect.Method;
import java.util.function.BiPredicate;
import java.util.function.IntSupplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/** Puts advice around some methods. Its order is asked for late, when the transaction advisor's is known. */
@SuppressWarnings("serial")
public final class MethodAdvisor extends StaticMethodMatcherPointcutAdvisor {
    private final BiPredicate<Method, Class<?>> applies;
    private final IntSupplier order;

    MethodAdvisor(BiPredicate<Method, Class<?>> applies, MethodInterceptor advice, IntSupplier order) {
        super(advice);
        this.applies = applies;
        this.order = order;
    }

    MethodAdvisor with(MethodInterceptor advice) {
        return new MethodAdvisor(applies, advice, order);
    }

    @Override
    public boolean matches(Method method, Class<?> target) {
        return applies.test(method, target);
    }

    @Override
    public int getOrder() {
        return order.getAsInt();
    }
}
