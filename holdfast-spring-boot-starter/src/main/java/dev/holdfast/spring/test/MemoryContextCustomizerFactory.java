package dev.holdfast.spring.test;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Adds {@link MemoryClients} to the context of a test that has {@link AutoConfigureHoldfast}. */
final class MemoryContextCustomizerFactory implements ContextCustomizerFactory {

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        return TestContextAnnotationUtils.hasAnnotation(test, AutoConfigureHoldfast.class) ? new InMemory() : null;
    }

    /** All are equal, so that tests can share a cached context. */
    private record InMemory() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            Map<String, Object> settings =
                    Map.of("holdfast.uri", MemoryClients.newUri(), "holdfast.shutdown-grace", "0s");
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("@AutoConfigureHoldfast", settings));
            ((BeanDefinitionRegistry) context.getBeanFactory())
                    .registerBeanDefinition(MemoryClients.BEAN_NAME, new RootBeanDefinition(MemoryClients.class));
        }
    }
}
