package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.forOwnClient;
import static dev.holdfast.spring.autoconfigure.Runners.inMemory;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;

/** A client keeps its meters and its wait at shutdown behind whatever wraps its bean. */
class WrappedBeanTest {
    @AutoClose
    private final Logs logs = new Logs();

    @Test
    void aPostProcessorsDecorator() {
        assertMeteredAndAwaited(inMemory().withBean(Decorating.class));
    }

    @Test
    void aProxyThatTheApplicationMade() {
        assertMeteredAndAwaited(forOwnClient()
                .withBean(Holdfast.class, () -> (Holdfast) new ProxyFactory(Holdfast.connect("memory:")).getProxy()));
    }

    @Test
    void aPrimaryDecoratorOfAnotherBean() {
        assertMeteredAndAwaited(forOwnClient().withUserConfiguration(Decorated.class));
    }

    @Test
    void aScopedProxy() {
        assertMeteredAndAwaited(forOwnClient()
                .withInitializer(context -> context.getBeanFactory().registerScope("thread", new SimpleThreadScope()))
                .withUserConfiguration(Scoped.class));
    }

    @Test
    void aDecoratorThatHidesItsClientIsToldWhatItLacks() {
        forOwnClient()
                .withBean("own", Holdfast.class, () -> decorate(Holdfast.connect("memory:")))
                .run(context ->
                        assertThat(logs.warnings()).singleElement(STRING).contains("\"own\"", "meters", "shutdown"));
    }

    @Test
    void twoClientsWithNoPrimaryAreToldWhatTheyLack() {
        forOwnClient()
                .withBean("a", Holdfast.class, () -> Holdfast.connect("memory:"))
                .withBean("b", Holdfast.class, () -> Holdfast.connect("memory:"))
                .run(context ->
                        assertThat(logs.warnings()).singleElement(STRING).contains("@Primary", "health"));
    }

    private void assertMeteredAndAwaited(ApplicationContextRunner runner) {
        runner.withBean(SimpleMeterRegistry.class)
                .withPropertyValues("holdfast.shutdown-grace=20ms")
                .run(context -> {
                    MeterRegistry meters = context.getBean(MeterRegistry.class);
                    try (Holdfast holdfast = context.getBean(Holdfast.class)) {
                        Lease lease = holdfast.getMutex("a").acquire();
                        assertThat(lease.isValid()).isTrue();
                        assertThat(meters.get("holdfast.held").gauge().value()).isEqualTo(1);
                        assertThat(logs.warnings()).isEmpty();

                        context.close();

                        assertThat(logs.infos()).anyMatch(line -> line.startsWith("Waiting up to 20 ms for 1 lock"));
                    }
                });
    }

    private static Holdfast decorate(Holdfast target) {
        return (Holdfast) Proxy.newProxyInstance(
                Holdfast.class.getClassLoader(),
                new Class<?>[] {Holdfast.class},
                (proxy, method, arguments) -> method.invoke(target, arguments));
    }

    static class Decorating implements BeanPostProcessor {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof Holdfast holdfast ? decorate(holdfast) : bean;
        }
    }

    static class Decorated {
        @Bean
        Holdfast plain() {
            return Holdfast.connect("memory:");
        }

        @Bean
        @Primary
        Holdfast audited(Holdfast plain) {
            return decorate(plain);
        }
    }

    static class Scoped {
        @Bean
        @Scope(scopeName = "thread", proxyMode = ScopedProxyMode.INTERFACES)
        Holdfast scoped() {
            return Holdfast.connect("memory:");
        }
    }
}
