package dev.holdfast.spring.internal.report;

import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Warns if Boot has chosen Lettuce, which the starter brings, over the application's Jedis. It cannot choose Jedis
 * instead: an application that had both was on Lettuce already, and looks the same from here. It runs before any bean
 * is made, since one that asks for a {@code JedisConnectionFactory} fails the start-up.
 */
public final class JedisCheck implements BeanFactoryPostProcessor {
    private static final Logger log = LoggerFactory.getLogger(JedisCheck.class);
    private static final String PROPERTY = "spring.data.redis.client-type";

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        if (ClassUtils.isPresent("redis.clients.jedis.Jedis", beans.getBeanClassLoader())
                && !Binder.get(beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class))
                        .bind(PROPERTY, String.class)
                        .isBound()
                && bootMakesALettuceFactory(beans)) {
            log.warn(
                    "The application has Jedis, but Spring Boot connects it through Lettuce, which Holdfast brings."
                            + " Set {}=jedis to stay on Jedis, or {}=lettuce to accept this.",
                    PROPERTY,
                    PROPERTY);
        }
    }

    private static boolean bootMakesALettuceFactory(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanDefinitionNames())
                .filter(name -> name.startsWith("redisConnectionFactory"))
                .map(name -> String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName()))
                .anyMatch(maker -> maker.endsWith(".LettuceConnectionConfiguration"));
    }
}
