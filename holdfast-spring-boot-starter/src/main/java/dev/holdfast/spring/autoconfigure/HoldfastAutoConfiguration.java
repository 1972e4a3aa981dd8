package dev.holdfast.spring.autoconfigure;

import dev.holdfast.Holdfast;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.StringUtils;

/** Makes a {@link Holdfast} bean, unless the application has one, and lets its holders finish at shutdown. */
@AutoConfiguration
@EnableConfigurationProperties(HoldfastProperties.class)
public final class HoldfastAutoConfiguration {
    static final String BEAN_NAME = "holdfast";

    HoldfastAutoConfiguration() {}

    @Bean(BEAN_NAME)
    @ConditionalOnMissingBean
    Holdfast holdfast(
            HoldfastProperties properties,
            ApplicationContext context,
            ObjectProvider<HoldfastBuilderCustomizer> customizers) {
        Holdfast.Builder builder = new StoreLocator(context, properties).builder();
        String name = StringUtils.hasText(properties.clientName())
                ? properties.clientName()
                : context.getEnvironment().getProperty("spring.application.name");
        set("client-name", StringUtils.hasText(name) ? name : null, builder::clientName);
        set("lease-time", properties.leaseTime(), builder::leaseTime);
        set("renewal-interval", properties.renewalInterval(), builder::renewalInterval);
        set("max-hold-time", properties.maxHoldTime(), builder::maxHoldTime);
        set("outage-limit", properties.outageLimit(), builder::outageLimit);
        builder.breakDeadlocks(properties.breakDeadlocks());
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    GracefulShutdown holdfastShutdown(ConfigurableListableBeanFactory beans, HoldfastProperties properties) {
        if (properties.shutdownGrace().isNegative()) {
            throw new InvalidConfigurationPropertyValueException(
                    "holdfast.shutdown-grace", properties.shutdownGrace(), "It is negative. Use 0s not to wait.");
        }
        return new GracefulShutdown(beans, properties.shutdownGrace());
    }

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
