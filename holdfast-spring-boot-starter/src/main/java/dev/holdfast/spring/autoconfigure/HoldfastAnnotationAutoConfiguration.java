package dev.holdfast.spring.autoconfigure;

import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.advice.AdviceCheck;
import dev.holdfast.spring.internal.advice.AnnotatedBeanProcessor;
import dev.holdfast.spring.internal.advice.AnnotationAdvisors;
import dev.holdfast.spring.internal.transaction.TransactionWatcher;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Turns on {@link WithLock}, {@link RunOnce} and {@link Idempotent}. It has no condition: an annotation without a client fails the start-up,
 * where a condition would let the method run unlocked.
 */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        })
@Import(HoldfastAnnotationAutoConfiguration.Proxies.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class HoldfastAnnotationAutoConfiguration {

    HoldfastAnnotationAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AnnotationAdvisors holdfastAnnotations(ConfigurableListableBeanFactory beans, Environment environment) {
        return new AnnotationAdvisors(beans, environment);
    }

    @Bean(AdviceCheck.BEAN_NAME)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AdviceCheck holdfastAdviceCheck(ConfigurableListableBeanFactory beans) {
        return new AdviceCheck(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AnnotatedBeanProcessor holdfastAnnotatedBeanProcessor(
            ConfigurableListableBeanFactory beans, AnnotationAdvisors annotations, AdviceCheck check) {
        return new AnnotatedBeanProcessor(beans, annotations, check);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor holdfastJobAdvisor(AnnotationAdvisors annotations) {
        return annotations.jobAdvisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor holdfastOnceAdvisor(AnnotationAdvisors annotations) {
        return annotations.onceAdvisor();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor holdfastLockAdvisor(AnnotationAdvisors annotations) {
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
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor holdfastOnceCommitAdvisor(AnnotationAdvisors annotations) {
            return annotations.onceCommitAdvisor();
        }

        @Bean
        @ConditionalOnClass(name = "reactor.core.publisher.Mono")
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor holdfastReactiveCommitAdvisor(AnnotationAdvisors annotations) {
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
