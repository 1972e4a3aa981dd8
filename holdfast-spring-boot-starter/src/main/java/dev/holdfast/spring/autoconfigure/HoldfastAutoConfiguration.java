package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.internal.client.ClientBeans;
import dev.holdfast.spring.internal.client.ConnectionLifecycle;
import dev.holdfast.spring.internal.client.GracefulShutdown;
import dev.holdfast.spring.internal.config.DatabaseOrder;
import dev.holdfast.spring.internal.config.HoldfastProperties;
import dev.holdfast.spring.internal.config.StoreLocator;
import dev.holdfast.spring.internal.report.JedisCheck;
import dev.holdfast.spring.internal.report.StoreReport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Makes a {@link Holdfast} bean, unless the application has one, logs its store, and lets its holders finish at shutdown. */
@AutoConfiguration
public final class HoldfastAutoConfiguration {
    static final String BEAN_NAME = "holdfast";

    HoldfastAutoConfiguration() {}

    @Bean(BEAN_NAME)
    @ConditionalOnMissingBean
    Holdfast holdfast(
            HoldfastProperties properties,
            StoreLocator locator,
            Environment environment,
            ObjectProvider<HoldfastBuilderCustomizer> customizers) {
        Holdfast.Builder builder = locator.builder();
        String name = StringUtils.hasText(properties.clientName())
                ? properties.clientName()
                : environment.getProperty("spring.application.name");
        set("client-name", StringUtils.hasText(name) ? name : null, builder::clientName);
        set("lease-time", properties.leaseTime(), builder::leaseTime);
        set("renewal-interval", properties.renewalInterval(), builder::renewalInterval);
        set("max-hold-time", properties.maxHoldTime(), builder::maxHoldTime);
        set("long-hold-warning", properties.longHoldWarning(), builder::longHoldWarning);
        set("outage-limit", properties.outageLimit(), builder::outageLimit);
        set("max-pending-calls", properties.maxPendingCalls(), builder::maxPendingCalls);
        builder.breakDeadlocks(properties.breakDeadlocks());
        builder.connectLazily(properties.connectLazily());
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    static DatabaseOrder holdfastDatabaseOrder(Environment environment) {
        return new DatabaseOrder(environment, BEAN_NAME);
    }

    @Bean
    StoreLocator holdfastStoreLocator(ApplicationContext context, HoldfastProperties properties) {
        return new StoreLocator(context, properties);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ClientBeans holdfastClientBeans(ConfigurableListableBeanFactory beans) {
        return new ClientBeans(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static HoldListenerBeans holdfastListenerBeans(ConfigurableListableBeanFactory beans, ClientBeans clients) {
        return new HoldListenerBeans(beans, clients);
    }

    @Bean
    StoreReport holdfastStoreReport(ApplicationContext context, ClientBeans clients, StoreLocator locator) {
        return new StoreReport(context, clients, locator, BEAN_NAME);
    }

    @Bean
    static JedisCheck holdfastJedisCheck() {
        return new JedisCheck();
    }

    @Bean
    ConnectionLifecycle holdfastConnections(ApplicationContext context, ClientBeans clients) {
        return new ConnectionLifecycle(context, clients);
    }

    @Bean
    GracefulShutdown holdfastShutdown(
            ConfigurableListableBeanFactory beans, ClientBeans clients, HoldfastProperties properties) {
        if (properties.shutdownGrace().isNegative()) {
            throw new InvalidConfigurationPropertyValueException(
                    "holdfast.shutdown-grace", properties.shutdownGrace(), "It is negative. Use 0s not to wait.");
        }
        return new GracefulShutdown(beans, clients, properties.shutdownGrace());
    }

    /** It is nested because the javadoc of JDK 17 fails on a public class whose annotation names an internal record. */
    @Configuration(proxyBeanMethods = false)
    @EnableConfigurationProperties(HoldfastProperties.class)
    static final class Properties {}

    /** The builder knows the limits, but not the name of the property. */
    private static <T> void set(String property, @Nullable T value, Consumer<T> setter) {
        if (value != null) {
            try {
                setter.accept(value);
            } catch (IllegalArgumentException e) {
                throw new InvalidConfigurationPropertyValueException("holdfast." + property, value, e.getMessage());
            }
        }
    }
}
