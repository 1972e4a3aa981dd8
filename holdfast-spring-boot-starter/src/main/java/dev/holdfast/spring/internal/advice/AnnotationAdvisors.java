package dev.holdfast.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.plan.AttributeReader;
import dev.holdfast.spring.internal.plan.JobPlanner;
import dev.holdfast.spring.internal.plan.LockPlanner;
import dev.holdfast.spring.internal.plan.MethodPlan;
import dev.holdfast.spring.internal.plan.PlanCache;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.transaction.config.TransactionManagementConfigUtils;
import org.springframework.util.function.SingletonSupplier;

/** The annotated methods of one application context, and the advisors that honour them. */
public final class AnnotationAdvisors implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final PlanCache<WithLock> locks;
    private final PlanCache<RunOnce> jobs;
    /** Advisors are made before ordinary beans can be. */
    private final Supplier<Holdfast> holdfast;

    public AnnotationAdvisors(ConfigurableListableBeanFactory beans, Environment environment) {
        AttributeReader attributes = new AttributeReader(environment);
        this.beans = beans;
        this.locks = new PlanCache<>(WithLock.class, new LockPlanner(attributes, beans)::plan);
        this.jobs = new PlanCache<>(RunOnce.class, new JobPlanner(attributes, beans)::plan);
        this.holdfast = SingletonSupplier.of(this::findClient);
    }

    public Advisor jobAdvisor() {
        return advisor(jobs, 2);
    }

    public Advisor lockAdvisor() {
        return advisor(locks, 1);
    }

    /** It ties with the transaction advisor at worst, and then goes inside because it is registered later. */
    public Advisor reactiveCommitAdvisor() {
        return new MethodAdvisor(
                (method, type) -> ReactiveCall.isReactive(method)
                        && transactionAdvisor() instanceof PointcutAdvisor transactions
                        && transactions.getPointcut().getMethodMatcher().matches(method, type),
                invocation -> ReactiveCall.insideTransaction(
                        invocation, planOf(locks, invocation) != null || planOf(jobs, invocation) != null),
                () -> Ordered.LOWEST_PRECEDENCE);
    }

    /** Checks the beans that are yet to be made too, such as lazy ones, and that there is a client if one is needed. */
    @Override
    public void afterSingletonsInstantiated() {
        int annotated = 0;
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(name, false);
            annotated += type == null ? 0 : locks.countIn(type) + jobs.countIn(type);
        }
        if (annotated > 0) {
            var unused = holdfast.get();
        }
    }

    private Advisor advisor(PlanCache<?> plans, int stepsOutside) {
        return new MethodAdvisor(
                (method, type) -> plans.find(method, type) != null,
                invocation ->
                        new LockedCall(requireNonNull(planOf(plans, invocation)), holdfast.get(), invocation).run(),
                () -> transactionOrder() - stepsOutside);
    }

    private static @Nullable MethodPlan planOf(PlanCache<?> plans, MethodInvocation invocation) {
        Method method = invocation.getMethod();
        Object target = invocation.getThis();
        return plans.find(method, target == null ? method.getDeclaringClass() : AopUtils.getTargetClass(target));
    }

    /** The locks go just outside the transaction, so that a call that security refuses takes none. */
    private int transactionOrder() {
        int order = transactionAdvisor() instanceof Ordered advisor ? advisor.getOrder() : Ordered.LOWEST_PRECEDENCE;
        if (order < Ordered.HIGHEST_PRECEDENCE + 2) {
            throw new ConfigurationException("Locks must be taken before a transaction begins, but transactions have"
                    + " the highest precedence. Raise the order of @EnableTransactionManagement by 2 or more.");
        }
        return order;
    }

    private Holdfast findClient() {
        Holdfast client = beans.getBeanProvider(Holdfast.class).getIfUnique();
        if (client == null) {
            throw new ConfigurationException("@WithLock and @RunOnce need one Holdfast bean. Define one (the URI"
                    + " \"memory:\" serves tests), or mark one of several as @Primary.");
        }
        return client;
    }

    private @Nullable Object transactionAdvisor() {
        String name = TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME;
        return beans.containsBean(name) && !beans.isCurrentlyInCreation(name) ? beans.getBean(name) : null;
    }
}
