package dev.holdfast.spring.startup;

import static dev.holdfast.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.util.ClassUtils;

/** A test slice leaves Holdfast's auto-configuration out. */
@ExtendWith(OutputCaptureExtension.class)
class WithoutAutoConfigurationTest {

    @Test
    void aSliceWithAnAnnotatedBeanFailsWithTheCure() {
        assertThat(refusal(catchThrowable(() -> load(Slice.class)))).contains("Shop.sell", "@AutoConfigureHoldfast");
    }

    @ParameterizedTest
    @ValueSource(classes = {SliceWithAMock.class, ApplicationWithAMock.class})
    void aMockNeedsNoAdvice(Class<?> test) {
        assumeTrue(ClassUtils.isPresent("org.springframework.test.context.bean.override.BeanOverride", null));

        try (ConfigurableApplicationContext context = load(test)) {
            assertThat(context.getBean(Shop.class).sell()).isNull();
        }
    }

    @Test
    void anApplicationThatExcludesTheAnnotationsStartsWithAWarning(CapturedOutput output) {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Excluding.class, Shop.class)
                .web(WebApplicationType.NONE)
                .run()) {
            assertThat(context.getBean(Shop.class).sell()).isEqualTo("sold");
        }
        assertThat(output).containsPattern("WARN.*Shop.sell");
    }

    private static ConfigurableApplicationContext load(Class<?> test) {
        return (ConfigurableApplicationContext)
                new TestContextManager(test).getTestContext().getApplicationContext();
    }

    static class Shop {
        @WithLock(name = "stock")
        public String sell() {
            return "sold";
        }
    }

    @JsonTest
    @ContextConfiguration(classes = Shop.class)
    static class Slice {}

    static class SliceWithAMock extends Slice {
        @MockitoBean
        Shop shop;
    }

    @ContextConfiguration(classes = {Client.class, HoldfastAnnotationAutoConfiguration.class})
    static class ApplicationWithAMock extends SliceWithAMock {}

    static class Client {
        @Bean
        Holdfast holdfast() {
            return Holdfast.connect("memory:");
        }
    }

    /** It makes the exclusion as auto-configuration does, without starting all the rest. */
    static class Excluding implements BeanDefinitionRegistryPostProcessor {
        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
            ConditionEvaluationReport.get((ConfigurableListableBeanFactory) registry)
                    .recordExclusions(List.of(HoldfastAnnotationAutoConfiguration.class.getName()));
        }
    }
}
