package dev.holdfast.spring;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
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
final class Annotations implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final Plans<WithLock> locks;
    private final Plans<RunOnce> jobs;
    /** Advisors are made before ordinary beans can be. */
    private final Supplier<Holdfast> holdfast;

    Annotations(ConfigurableListableBeanFactory beans, Environment environment) {
        Attributes attributes = new Attributes(environment);
        this.beans = beans;
        this.locks = new Plans<>(WithLock.class, new LockPlanner(attributes, beans)::plan);
        this.jobs = new Plans<>(RunOnce.class, new JobPlanner(attributes, beans)::plan);
        this.holdfast = SingletonSupplier.of(this::findClient);
    }

    Advisor jobAdvisor() {
        return advisor(jobs, 2);
    }

    Advisor lockAdvisor() {
        return advisor(locks, 1);
    }

    /** It ties with the transaction advisor at worst, and then goes inside because it is registered later. */
    Advisor reactiveCommitAdvisor() {
        return new PlanAdvisor(
                (method, type) -> ReactiveTransactions.isReactive(method)
                        && transactionAdvisor() instanceof PointcutAdvisor transactions
                        && transactions.getPointcut().getMethodMatcher().matches(method, type),
                invocation -> ReactiveTransactions.insideTransaction(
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

    private Advisor advisor(Plans<?> plans, int stepsOutside) {
        return new PlanAdvisor(
                (method, type) -> plans.find(method, type) != null,
                invocation -> new Call(requireNonNull(planOf(plans, invocation)), holdfast.get(), invocation).run(),
                () -> transactionOrder() - stepsOutside);
    }

    private static @Nullable Plan planOf(Plans<?> plans, MethodInvocation invocation) {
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
