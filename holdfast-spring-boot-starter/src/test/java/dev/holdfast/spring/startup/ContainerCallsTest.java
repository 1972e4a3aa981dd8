package dev.holdfast.spring.startup;

import static dev.holdfast.spring.App.eventually;
import static dev.holdfast.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.Holdfast;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import jakarta.annotation.PostConstruct;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Where Spring itself calls an annotated method, the call is locked or the start-up is refused. */
class ContainerCallsTest {
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @AutoClose
    private final App app = new App();

    @ParameterizedTest
    @ValueSource(classes = {SelfReference.class, Cycle.class})
    void theSchedulerLocksABeanInACircularReference(Class<?> bean) {
        start(bean, Partner.class);

        eventually(() -> assertThat(calls).contains("locked"));
        assertThat(calls).containsOnly("locked");
    }

    @Test
    void soItDoesWhenTheBeanIsMadeLate() {
        start(LazySelfReference.class);
        app.bean(LazySelfReference.class);

        eventually(() -> assertThat(calls).contains("locked"));
        assertThat(calls).containsOnly("locked");
    }

    @Test
    void aJobInACircularReferenceRunsAsAJob() {
        start(CircularJob.class);

        eventually(() -> assertThat(calls).contains("locked"));
        assertThat(calls).containsOnly("locked");
    }

    @Test
    void aLibraryThatRegistersBeansIsGivenTheProxy() {
        start(Registry.class, Listener.class);

        app.bean(Registry.class).registered.run();

        assertThat(calls).containsExactly("locked");
    }

    @Test
    void listenersInACircularReferenceAreLocked() {
        start(Listener.class);
        app.context().publishEvent("news");

        assertThat(calls).containsExactly("locked");
    }

    static Stream<Arguments> callbacks() {
        return Stream.of(
                Arguments.of(Initializing.class, "afterPropertiesSet", "life-cycle callback"),
                Arguments.of(LazyInitializing.class, "afterPropertiesSet", "life-cycle callback"),
                Arguments.of(PostConstructed.class, "open", "life-cycle callback"),
                Arguments.of(Disposable.class, "destroy", "life-cycle callback"),
                Arguments.of(InitMethod.class, "open", "life-cycle callback"),
                Arguments.of(DestroyMethod.class, "open", "destroyMethod = \"\""),
                Arguments.of(InferredDestroyMethod.class, "shutdown", "destroyMethod = \"\""),
                Arguments.of(Closing.class, "close", "destroyMethod = \"\""),
                Arguments.of(Injected.class, "setClient", "inject"),
                Arguments.of(Named.class, "setBeanName", "inject"));
    }

    @ParameterizedTest
    @MethodSource("callbacks")
    void aCallbackIsRefusedBeforeItRuns(Class<?> bean, String method, String cure) {
        assertThat(refusal(catchThrowable(() -> start(bean)))).contains("." + method + " ", "bean \"", cure);
        assertThat(calls).isEmpty();
    }

    @Test
    void aMethodThatSpringDoesNotCallMayHaveACallbacksName() {
        start(NoCallbacks.class);

        app.context().getBean("kept", Till.class).shutdown();
        app.context().getBean("prototype", Till.class).shutdown();

        assertThat(calls).containsExactly("locked", "locked");
    }

    private void start(Class<?>... beans) {
        app.context().registerBean(Calls.class, () -> new Calls(calls));
        app.start(beans);
    }

    record Calls(List<String> seen) {}

    abstract static class Worker {
        @Autowired
        Calls calls;

        void note() {
            calls.seen().add(catchThrowable(CurrentLease::get) == null ? "locked" : "unlocked");
        }
    }

    @EnableScheduling
    abstract static class Ticking extends Worker {
        @Scheduled(fixedDelay = 5)
        @WithLock(name = "n")
        void tick() {
            note();
        }
    }

    static class SelfReference extends Ticking {
        @Autowired
        SelfReference self;
    }

    @Lazy
    static class LazySelfReference extends Ticking {
        @Autowired
        LazySelfReference self;
    }

    static class Cycle extends Ticking {
        @Autowired
        Partner partner;
    }

    static class Partner {
        @Autowired
        Ticking ticking;
    }

    @EnableScheduling
    static class CircularJob extends Worker {
        @Autowired
        CircularJob self;

        @Scheduled(fixedDelay = 5)
        @RunOnce
        void tick() {
            note();
        }
    }

    /** As the post-processors of message listeners do. */
    static class Registry implements BeanPostProcessor {
        Runnable registered;

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof Listener listener) {
                registered = () -> listener.hear("message");
            }
            return bean;
        }
    }

    static class Listener extends Worker {
        @Autowired
        Listener self;

        @EventListener
        @WithLock(name = "n")
        void hear(String news) {
            note();
        }
    }

    static class Initializing extends Worker implements InitializingBean {
        @Override
        @WithLock(name = "n")
        public void afterPropertiesSet() {
            note();
        }
    }

    @Lazy
    static class LazyInitializing extends Initializing {}

    static class PostConstructed extends Worker {
        @PostConstruct
        @WithLock(name = "n")
        void open() {
            note();
        }
    }

    static class Disposable implements DisposableBean {
        @Override
        @WithLock(name = "n")
        public void destroy() {}
    }

    static class Closing implements AutoCloseable {
        @Override
        @WithLock(name = "n")
        public void close() {}
    }

    static class Injected {
        @Autowired
        @WithLock(name = "n")
        void setClient(Holdfast client) {}
    }

    static class Named implements BeanNameAware {
        @Override
        @WithLock(name = "n")
        public void setBeanName(String name) {}
    }

    static class Door extends Worker {
        @WithLock(name = "n")
        public void open() {
            note();
        }
    }

    public static class Till extends Worker {
        @WithLock(name = "n")
        public void shutdown() {
            note();
        }
    }

    static class InitMethod {
        @Bean(initMethod = "open")
        Door door() {
            return new Door();
        }
    }

    static class DestroyMethod {
        @Bean(destroyMethod = "open")
        Door door() {
            return new Door();
        }
    }

    static class InferredDestroyMethod {
        @Bean
        Till till() {
            return new Till();
        }
    }

    static class NoCallbacks {
        @Bean(destroyMethod = "")
        Till kept() {
            return new Till();
        }

        @Bean
        @Scope("prototype")
        Till prototype() {
            return new Till();
        }
    }
}
