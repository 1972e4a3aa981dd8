package dev.holdfast.spring;

import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** The beans behind the annotations. {@code HoldfastAnnotationAutoConfiguration} imports this class by its name. */
@Configuration(proxyBeanMethods = false)
@Import(AnnotationConfiguration.Proxies.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class AnnotationConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Annotations holdfastAnnotations(ConfigurableListableBeanFactory beans, Environment environment) {
        return new Annotations(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor holdfastJobAdvisor(Annotations annotations) {
        return annotations.jobAdvisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor holdfastLockAdvisor(Annotations annotations) {
        return annotations.lockAdvisor();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.transaction.PlatformTransactionManager")
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static final class Transactions {

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static TransactionWatcher holdfastTransactionWatcher() {
            return new TransactionWatcher();
        }

        @Bean
        @ConditionalOnClass(name = "reactor.core.publisher.Mono")
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor holdfastReactiveCommitAdvisor(Annotations annotations) {
            return annotations.reactiveCommitAdvisor();
        }
    }

    /** Makes sure of proxies even where {@code spring.aop.auto} is off. */
    static final class Proxies implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
