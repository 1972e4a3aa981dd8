package dev.holdfast.spring.internal.advice;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.spring.LockNameCustomizer;
import dev.holdfast.spring.internal.plan.AnnotationIndex;
import dev.holdfast.spring.internal.plan.AttributeReader;
import dev.holdfast.spring.internal.plan.JobPlanner;
import dev.holdfast.spring.internal.plan.LockPlanner;
import dev.holdfast.spring.internal.plan.OncePlanner;
import dev.holdfast.spring.internal.plan.PlanCache;
import dev.holdfast.spring.internal.transaction.OwnTransaction;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.transaction.config.TransactionManagementConfigUtils;
import org.springframework.util.function.SingletonSupplier;

/** The annotated methods of one application context, and the advisors that honour them. */
public final class AnnotationAdvisors implements SmartInitializingSingleton {
    private final ConfigurableListableBeanFactory beans;
    private final PlanInterceptor locks;
    private final PlanInterceptor jobs;
    private final PlanInterceptor keys;
    // These are looked up late, since advisors are made before ordinary beans can be.
    private final Map<String, Supplier<Holdfast>> clients = new ConcurrentHashMap<>();
    private final Supplier<List<LockNameCustomizer>> customizers;

    public AnnotationAdvisors(ConfigurableListableBeanFactory beans, Environment environment) {
        AttributeReader attributes = new AttributeReader(environment);
        LockPlanner lockPlanner = new LockPlanner(attributes, beans, this::customize);
        JobPlanner jobPlanner = new JobPlanner(attributes, beans, this::customize);
        OncePlanner oncePlanner = new OncePlanner(attributes, beans, this::customize);
        this.beans = beans;
        this.locks = new PlanInterceptor(new PlanCache<>(AnnotationIndex.LOCKS, lockPlanner::plan), this::client);
        this.jobs = new PlanInterceptor(new PlanCache<>(AnnotationIndex.JOBS, jobPlanner::plan), this::client);
        this.keys = new PlanInterceptor(new PlanCache<>(AnnotationIndex.KEYS, oncePlanner::plan), this::client);
        this.customizers = SingletonSupplier.of(() ->
                beans.getBeanProvider(LockNameCustomizer.class).orderedStream().toList());
    }

    public Advisor jobAdvisor() {
        return advisor(jobs, 2);
    }

    /** Outside the locks, so that a duplicate does not wait for them. */
    public Advisor onceAdvisor() {
        return advisor(keys, 2);
    }

    public Advisor lockAdvisor() {
        return advisor(locks, 1);
    }

    /** It ties with the transaction advisor at worst, and then goes inside because it is registered later. */
    public Advisor reactiveCommitAdvisor() {
        return new MethodAdvisor(
                (method, type) -> ReactiveCall.isReactive(method) && isTransactional(method, type),
                invocation -> ReactiveCall.insideTransaction(
                        invocation,
                        AnnotationIndex.ALL.stream()
                                .anyMatch(kind ->
                                        kind.has(invocation.getMethod(), PlanInterceptor.targetClass(invocation)))),
                () -> Ordered.LOWEST_PRECEDENCE);
    }

    /** It goes inside the transaction in the same way. For a reactive one, the advisor above does its work. */
    public Advisor onceCommitAdvisor() {
        return new MethodAdvisor(
                (method, type) -> AnnotationIndex.KEYS.has(method, type) && isTransactional(method, type),
                OwnTransaction::note,
                () -> Ordered.LOWEST_PRECEDENCE);
    }

    /** Checks the beans that are yet to be made too, such as lazy ones, and that the clients that they name exist. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = beans.getType(name, false);
            if (type == null || AnnotationIndex.annotatedIn(type).isEmpty()) {
                continue;
            }
            if (!beans.containsSingleton(BeanFactoryUtils.transformedBeanName(name)) && !beans.isFactoryBean(name)) {
                ContainerCallbacks.refuseAnnotated(beans, name, type);
            }
            Stream.of(locks, jobs, keys)
                    .flatMap(advice -> advice.plans().of(type).values().stream())
                    .forEach(plan -> client(plan.client()));
            var unused = customizers.get();
        }
    }

    /** Gives a new proxy plans of its own, since a bean that is made again may have other settings than before. */
    void planAfresh(Advised proxy) {
        Class<?> type = proxy.getTargetClass();
        for (Advisor advisor : proxy.getAdvisors()) {
            if (type != null
                    && !proxy.isFrozen()
                    && advisor instanceof MethodAdvisor shared
                    && shared.getAdvice() instanceof PlanInterceptor advice
                    && List.of(locks, jobs, keys).contains(advice)) {
                PlanInterceptor own = new PlanInterceptor(advice.plans().readAfresh(type), advice.clients());
                // In this order, since a proxy in a circular reference may already be in use.
                proxy.addAdvisor(proxy.indexOf(shared), shared.with(own));
                proxy.removeAdvisor(shared);
            }
        }
    }

    private Advisor advisor(PlanInterceptor advice, int stepsOutside) {
        PlanCache<?> plans = advice.plans();
        return new MethodAdvisor(
                (method, type) -> {
                    if (Modifier.isFinal(type.getModifiers())
                            && !Proxy.isProxyClass(type)
                            && plans.index.has(method, type)) {
                        // This refuses the class in our words, before CGLIB does in its own.
                        var unused = plans.of(type);
                    }
                    return plans.index.has(method, type);
                },
                advice,
                () -> transactionOrder() - stepsOutside);
    }

    private String customize(String name) {
        String customized = name;
        for (LockNameCustomizer customizer : customizers.get()) {
            customized =
                    Limits.name(Limits.present("The name from a LockNameCustomizer", customizer.customize(customized)));
        }
        return customized;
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

    private Holdfast client(String name) {
        return clients.computeIfAbsent(
                        name, key -> SingletonSupplier.of(() -> name.isEmpty() ? defaultClient() : namedClient(name)))
                .get();
    }

    private Holdfast namedClient(String name) {
        try {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, Holdfast.class, name);
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            throw new ConfigurationException(
                    "An annotation of Holdfast names the client " + Text.quote(name)
                            + ", but that is not the name or the qualifier of one Holdfast bean. The beans are "
                            + List.of(beans.getBeanNamesForType(Holdfast.class)) + ".",
                    e);
        }
    }

    private Holdfast defaultClient() {
        Holdfast client = beans.getBeanProvider(Holdfast.class).getIfUnique();
        if (client == null) {
            throw new ConfigurationException(
                    "@WithLock, @RunOnce and @Idempotent need one Holdfast bean. Define one (the URI"
                            + " \"memory:\" serves tests). Of several, mark one as @Primary, or give the annotation a client.");
        }
        return client;
    }

    private boolean isTransactional(Method method, Class<?> type) {
        return transactionAdvisor() instanceof PointcutAdvisor transactions
                && transactions.getPointcut().getMethodMatcher().matches(method, type);
    }

    private @Nullable Object transactionAdvisor() {
        String name = TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME;
        return beans.containsBean(name) && !beans.isCurrentlyInCreation(name) ? beans.getBean(name) : null;
    }
}
