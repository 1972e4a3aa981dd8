package dev.holdfast.spring.autoconfigure;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spring.internal.client.ClientBeans;
import dev.holdfast.spring.internal.fence.TransactionFences;
import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** With {@code holdfast.fence.enabled}, fences every read-write transaction that runs under a lease. */
@AutoConfiguration(after = HoldfastAutoConfiguration.class)
@ConditionalOnProperty("holdfast.fence.enabled")
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class HoldfastFenceAutoConfiguration {
    private static final String SPRING_JDBC = "org.springframework.jdbc.datasource.ConnectionHolder";

    HoldfastFenceAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingClass(SPRING_JDBC)
    static BeanFactoryPostProcessor holdfastFenceNeedsJdbc() {
        return beans -> {
            throw new ConfigurationException("holdfast.fence.enabled is set, but the application has no spring-jdbc."
                    + " Add spring-boot-starter-jdbc, or remove the setting.");
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = SPRING_JDBC)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static final class Jdbc {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static TransactionFences holdfastTransactionFences(
                ConfigurableListableBeanFactory beans, ClientBeans clients, Environment environment) {
            List<String> excluded = Binder.get(environment)
                    .bind("holdfast.fence.exclude", Bindable.listOf(String.class))
                    .orElse(List.of());
            TransactionFences fences = new TransactionFences(beans, excluded);
            clients.watch((name, client) -> client.onTaken(fences::taken));
            return fences;
        }
    }
}
