package dev.holdfast.spring.startup;

import static dev.holdfast.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.elsewhere.Parent;
import java.util.function.UnaryOperator;
import org.aopalliance.aop.Advice;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;

/** An annotated bean that never got the advice stops the start-up, whatever the reason. */
class UnproxiedBeansTest {
    @AutoClose
    private final App app = new App();

    @ParameterizedTest
    @ValueSource(
            classes = {
                NeededByAPostProcessor.class,
                NeededByAFactoryPostProcessor.class,
                ProductNeededEarly.class,
                IsAdvice.class,
                HiddenByAProxy.class,
                HiddenByADecorator.class,
                Unwrapped.class
            })
    void aBeanWithoutTheAdviceIsRefused(Class<?> configuration) {
        assertThat(refusal(catchThrowable(() -> app.start(configuration)))).contains("bean \"shop\"", ".sell");
    }

    @Test
    void soIsAReadyMadeSingleton() {
        app.context().getBeanFactory().registerSingleton("shop", new Shop());

        assertThat(refusal(catchThrowable(() -> app.start(Partner.class)))).contains("bean \"shop\"", "@Bean");
    }

    @Test
    void aLazyOneIsRefusedWhenItIsMade() {
        app.start(LazyHidden.class);

        assertThat(refusal(catchThrowable(() -> app.bean(Seller.class)))).contains("bean \"shop\"");
    }

    @Test
    void aChildContextWithoutProxiesIsRefused() {
        app.start(Partner.class);
        try (AnnotationConfigApplicationContext child = new AnnotationConfigApplicationContext()) {
            child.setParent(app.context());
            child.registerBean("shop", Shop.class);

            assertThat(refusal(catchThrowable(child::refresh))).contains("bean \"shop\"", "child context");
        }
    }

    @Test
    void aMethodThatTheProxyCannotOverrideIsRefused() {
        assertThat(refusal(catchThrowable(() -> app.start(Heir.class)))).contains("package-private");
    }

    @ParameterizedTest
    @ValueSource(classes = {Scoped.class, Product.class, Decorated.class, ProxiedTwice.class, Prototype.class})
    void otherWaysToMakeABeanWork(Class<?> configuration) {
        app.start(configuration);

        assertThat(app.context().getBean("shop", Seller.class).sell()).isEqualTo("stock");
    }

    interface Seller {
        String sell();
    }

    static class Shop implements Seller {
        @Override
        @WithLock(name = "stock")
        public String sell() {
            return CurrentLease.get().name();
        }
    }

    record Decorator(Seller shop) implements Seller {
        @Override
        public String sell() {
            return shop.sell();
        }
    }

    static class Partner {}

    static class Heir extends Parent {}

    static class HasShop {
        @Bean
        static Seller shop() {
            return new Shop();
        }
    }

    /** Puts something else in the shop's place, before the proxy is made or after it. */
    static class Replacing implements BeanPostProcessor {
        UnaryOperator<Seller> replace = Decorator::new;

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof Seller shop ? replace.apply(shop) : bean;
        }
    }

    static class ReplacingEarly extends Replacing implements PriorityOrdered {
        @Override
        public int getOrder() {
            return 0;
        }
    }

    static class Early implements BeanPostProcessor, Ordered {
        @Override
        public int getOrder() {
            return 0;
        }
    }

    static class NeededByAPostProcessor extends HasShop {
        @Bean
        static Early early(Seller shop) {
            return new Early();
        }
    }

    static class NeededByAFactoryPostProcessor extends HasShop {
        @Bean
        static BeanFactoryPostProcessor early() {
            return beans -> beans.getBean("shop");
        }
    }

    static class Product {
        @Bean
        static FactoryBean<Seller> shop() {
            return new FactoryBean<>() {
                @Override
                public Seller getObject() {
                    return new Shop();
                }

                @Override
                public Class<?> getObjectType() {
                    return Seller.class;
                }
            };
        }
    }

    static class ProductNeededEarly extends Product {
        @Bean
        static Early early(Seller shop) {
            return new Early();
        }
    }

    static class IsAdvice {
        @Bean
        Seller shop() {
            class AdviceShop extends Shop implements Advice {}
            return new AdviceShop();
        }
    }

    static class HiddenByAProxy {
        @Bean
        Seller shop() {
            return (Seller) new ProxyFactory(new Shop()).getProxy();
        }
    }

    @Lazy
    static class LazyHidden {
        @Bean
        @Lazy
        Seller shop() {
            return new HiddenByAProxy().shop();
        }
    }

    static class HiddenByADecorator extends HasShop {
        @Bean
        static ReplacingEarly decorator() {
            return new ReplacingEarly();
        }
    }

    static class Decorated extends HasShop {
        @Bean
        static Replacing decorator() {
            return new Replacing();
        }
    }

    static class Unwrapped extends HasShop {
        @Bean
        static Replacing unwrapper() {
            Replacing replacing = new Replacing();
            replacing.replace = shop -> (Seller) AopProxyUtils.getSingletonTarget(shop);
            return replacing;
        }
    }

    static class ProxiedTwice extends HasShop {
        @Bean
        static Replacing wrapper() {
            Replacing replacing = new Replacing();
            replacing.replace = shop -> (Seller) new ProxyFactory(shop).getProxy();
            return replacing;
        }
    }

    static class Scoped {
        @Bean
        @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Shop shop() {
            return new Shop();
        }
    }

    static class Prototype {
        @Bean
        @Scope("prototype")
        Seller shop() {
            return new Shop();
        }

        @Bean
        Partner partner(Seller shop) {
            return new Partner();
        }
    }
}
