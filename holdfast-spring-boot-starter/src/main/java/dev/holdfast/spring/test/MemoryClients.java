package dev.holdfast.spring.test;

import dev.holdfast.Holdfast;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastBuilderCustomizer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.core.PriorityOrdered;

/** Puts every client of a test's context in memory, and resets them all. */
final class MemoryClients implements BeanFactoryPostProcessor, BeanPostProcessor, PriorityOrdered {
    static final String BEAN_NAME = "holdfastMemoryClients";

    private final List<ResettableClient> clients = new CopyOnWriteArrayList<>();

    static String newUri() {
        return "memory:test-" + UUID.randomUUID();
    }

    /** Ahead of the post-processors that put mocks in the place of beans, and of those that wrap them. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** The starter's own bean keeps its settings. The application's are replaced, since they would reach a real server. */
    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        for (String name : beans.getBeanNamesForType(Holdfast.class, true, false)) {
            if (beans.containsBeanDefinition(name)
                    && !beans.containsBeanDefinition(ScopedProxyUtils.getTargetBeanName(name))
                    && beans.getBeanDefinition(name) instanceof AbstractBeanDefinition definition
                    && !HoldfastAutoConfiguration.class.getName().equals(definition.getFactoryBeanName())) {
                definition.setInstanceSupplier(() -> Holdfast.connect(newUri()));
            }
        }
        // A singleton that is registered now comes after the application's customizers, which may set a URI.
        beans.registerSingleton("holdfastMemoryUri", (HoldfastBuilderCustomizer) builder -> builder.uri(newUri()));
        // Every setting that names a real server disagrees with these stores, on purpose.
        if (beans.containsBeanDefinition("holdfastStoreReport")) {
            ((BeanDefinitionRegistry) beans).removeBeanDefinition("holdfastStoreReport");
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof Holdfast holdfast && bean instanceof EngineAccess)) {
            return bean;
        }
        ResettableClient client = new ResettableClient(holdfast);
        clients.add(client);
        return client.proxy();
    }

    void reset() {
        clients.forEach(ResettableClient::reset);
    }
}
