package dev.holdfast.spring.internal.client;

import dev.holdfast.Holdfast;
import dev.holdfast.internal.EngineAccess;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/** The real client behind each {@link Holdfast} bean, noted before another post-processor can wrap it. */
public final class ClientBeans implements BeanPostProcessor, PriorityOrdered {
    private final ConfigurableListableBeanFactory beans;

    /** This and the watchers are guarded by this object's monitor, under which no bean is asked for. */
    private final Map<String, EngineAccess> clients = new LinkedHashMap<>();

    private final List<BiConsumer<String, EngineAccess>> watchers = new ArrayList<>();

    public ClientBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        note(name, bean, true);
        return bean;
    }

    /** The product of a {@code FactoryBean} comes only here. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        note(name, bean, false);
        return bean;
    }

    /** Returns the clients that exist, by the names of their beans. It makes none. */
    public Map<String, EngineAccess> byName() {
        // A bean that was registered ready-made has passed no post-processor.
        names().forEach(name -> note(name, beans.getSingleton(name), false));
        synchronized (this) {
            return new LinkedHashMap<>(clients);
        }
    }

    /** Shows the watcher each client with its bean's name: now, or when a lazy or refreshed bean is made. */
    public void watch(BiConsumer<String, EngineAccess> watcher) {
        byName();
        Map<String, EngineAccess> existing;
        synchronized (this) {
            existing = new LinkedHashMap<>(clients);
            watchers.add(watcher);
        }
        existing.forEach(watcher);
    }

    /** Shows the watcher the client behind the only or primary bean. A decorator stands for the only client, if any. */
    public void watchPrimary(Consumer<Holdfast> watcher) {
        var primary = beans.resolveNamedBean(Holdfast.class);
        if (primary.getBeanInstance() instanceof EngineAccess && !beans.containsLocalBean(primary.getBeanName())) {
            watcher.accept(primary.getBeanInstance());
            return;
        }
        boolean decorator = hidingTheirClient().contains(primary.getBeanName()) && byName().size() == 1;
        watch((name, client) -> {
            if (decorator || name.equals(primary.getBeanName())) {
                watcher.accept((Holdfast) client);
            }
        });
    }

    /** Returns the names of the beans that were decorators or mocks from the start. */
    public List<String> hidingTheirClient() {
        Map<String, EngineAccess> known = byName();
        return names().stream()
                .filter(name -> beans.getSingleton(name) instanceof Holdfast && !known.containsKey(name))
                .toList();
    }

    /** Returns the names of the singleton beans, including those that are yet to be made. */
    public List<String> names() {
        return List.of(beans.getBeanNamesForType(Holdfast.class, false, false));
    }

    private void note(String beanName, @Nullable Object bean, boolean replace) {
        Object target = bean;
        while (target instanceof Holdfast && AopProxyUtils.getSingletonTarget(target) != null) {
            target = AopProxyUtils.getSingletonTarget(target);
        }
        if (!(target instanceof EngineAccess client)) {
            return;
        }
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        List<BiConsumer<String, EngineAccess>> toTell;
        synchronized (this) {
            if (!replace && clients.containsKey(name)) {
                return;
            }
            clients.put(name, client);
            toTell = List.copyOf(watchers);
        }
        toTell.forEach(watcher -> watcher.accept(name, client));
    }
}
