package dev.holdfast.spring.internal.fence;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.ConfigurationException;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.fence.FenceTable;
import dev.holdfast.util.Text;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.Ordered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Gives each transaction manager that has a {@code DataSource} its {@link FenceListener}, and each of those a fence. */
public final class TransactionFences
        implements BeanPostProcessor, Ordered, SmartInitializingSingleton, SmartLifecycle, DisposableBean {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.jdbc.Fence");
    private static final String EXCLUDE = "holdfast.fence.exclude";

    private final ConfigurableListableBeanFactory beans;
    private final List<String> excluded;
    private final TransactionAttributeSource attributes = new AnnotationTransactionAttributeSource(false);
    private final AtomicBoolean unseenNamed = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock();
    /** Guarded by the lock. */
    private final IdentityHashMap<DataSource, FenceTable> tables = new IdentityHashMap<>();

    private volatile boolean running;

    /** {@code excluded} names the managers that are to stay unfenced. */
    public TransactionFences(ConfigurableListableBeanFactory beans, List<String> excluded) {
        this.beans = beans;
        this.excluded = excluded;
    }

    /** After the watcher of commits, whose listener must release the locks before this one's can throw. */
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!excluded.contains(name)) {
            var unused = listenTo(bean);
        }
        return bean;
    }

    /** Opens the fences only now, so that Flyway or Liquibase has had its turn. */
    @Override
    public void afterSingletonsInstantiated() {
        Map<String, TransactionManager> managers = beans.getBeansOfType(TransactionManager.class, false, true);
        List<String> fenced = new ArrayList<>();
        for (String name : excluded) {
            if (managers.remove(name) == null) {
                throw new ConfigurationException(
                        EXCLUDE + " names " + Text.quote(name) + ", which is no transaction manager.");
            }
        }
        managers.forEach((name, manager) -> listenTo(manager)
                .ifPresentOrElse(
                        listener -> {
                            open(name, listener);
                            fenced.add(name);
                        },
                        () -> log.warn(
                                "The transactions of {} are not fenced, because it is no blocking manager with a DataSource."
                                        + " If that is meant, name it in {}.",
                                Text.quote(name),
                                EXCLUDE)));
        if (fenced.isEmpty()) {
            throw new ConfigurationException("holdfast.fence.enabled is set, but there is no JDBC or JPA transaction"
                    + " manager to fence. Add spring-boot-starter-jdbc and a DataSource, or remove the setting.");
        }
        log.info("Holdfast fences the transactions of {}", fenced);
    }

    @Override
    public void start() {
        running = true;
    }

    /** A pool cannot be suspended for a snapshot while a connection is out. The next transaction opens the fence again. */
    @Override
    public void stop() {
        running = false;
        destroy();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** After the web server, the executors and the wait for holders have stopped, and before the pool does. */
    @Override
    public int getPhase() {
        return 1;
    }

    @Override
    public void destroy() {
        lock.lock();
        try {
            tables.values().forEach(FenceTable::close);
            tables.clear();
        } finally {
            lock.unlock();
        }
    }

    /** Hears of a lease that a blocking call has taken on this thread. */
    public void taken(List<LeasePart> parts, BooleanSupplier abandoned) {
        List<OpenTransaction> open = OpenTransaction.ofThread();
        if (open.isEmpty()
                && excluded.isEmpty()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && !unseenNamed.getAndSet(true)) {
            log.warn(
                    "Lock {} was taken in a transaction that is not fenced: its manager is no bean, or has no DataSource.",
                    Text.quote(parts.get(0).name()));
        }
        if (ThreadLeases.add(parts, abandoned)) {
            for (OpenTransaction transaction : open) {
                if (transaction.isRunning()) {
                    FenceListener.joinOrDoom(transaction, ThreadLeases.fenceable(parts.stream()));
                }
            }
        }
    }

    private Optional<FenceListener> listenTo(Object bean) {
        Object target = bean instanceof TransactionManager ? AopProxyUtils.getSingletonTarget(bean) : null;
        if (target != null) {
            return listenTo(target);
        }
        if (!(bean instanceof PlatformTransactionManager && bean instanceof ConfigurableTransactionManager manager)) {
            return Optional.empty();
        }
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
        for (TransactionExecutionListener listener : listeners) {
            if (listener instanceof FenceListener ours) {
                return Optional.of(ours);
            }
        }
        return Optional.ofNullable(dataSourceOf(manager)).map(source -> {
            FenceListener listener = new FenceListener(source, () -> tableOf(source), call -> suspends(call, source));
            listeners.add(listener);
            manager.setTransactionExecutionListeners(listeners);
            return listener;
        });
    }

    private static void open(String manager, FenceListener listener) {
        try {
            var unused = listener.table().get();
        } catch (ConfigurationException e) {
            throw new ConfigurationException(
                    "The transactions of " + Text.quote(manager) + " cannot be fenced. If they need not be, name it in "
                            + EXCLUDE + ". " + e.getMessage(),
                    e);
        }
    }

    private FenceTable tableOf(DataSource source) {
        lock.lock();
        try {
            return tables.computeIfAbsent(source, FenceTable::new);
        } finally {
            lock.unlock();
        }
    }

    /** A transaction is suspended only by a manager of its own {@code DataSource}. In doubt it is not, and gets fenced. */
    @SuppressWarnings("ReferenceEquality")
    private boolean suspends(MethodInvocation call, DataSource source) {
        Object target = call.getThis();
        TransactionAttribute own =
                attributes.getTransactionAttribute(call.getMethod(), target == null ? null : target.getClass());
        if (own == null
                || (own.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRES_NEW
                        && own.getPropagationBehavior() != TransactionDefinition.PROPAGATION_NOT_SUPPORTED)) {
            return false;
        }
        TransactionManager manager = managerOf(own);
        return manager != null
                && dataSourceOf(requireNonNullElse(AopProxyUtils.getSingletonTarget(manager), manager)) == source;
    }

    private @Nullable TransactionManager managerOf(TransactionAttribute attribute) {
        String qualifier = attribute.getQualifier();
        if (qualifier != null && !qualifier.isEmpty()) {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, qualifier);
        }
        TransactionManagementConfigurer configurer =
                beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
        return configurer != null
                ? configurer.annotationDrivenTransactionManager()
                : beans.getBeanProvider(TransactionManager.class).getIfUnique();
    }

    /** The managers for JDBC, JPA and Hibernate each have this method, but share no type that declares it. */
    private static @Nullable DataSource dataSourceOf(Object manager) {
        Method getter = ClassUtils.getMethodIfAvailable(manager.getClass(), "getDataSource");
        return getter != null && ReflectionUtils.invokeMethod(getter, manager) instanceof DataSource source
                ? source
                : null;
    }
}
