package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A busy lock, on a store that is slow to say who holds it. */
class BusyTest {
    private final CountDownLatch answer = new CountDownLatch(1);
    private final AtomicInteger questions = new AtomicInteger();

    @Test
    void aSkippedCallDoesNotAskForTheHolder() {
        answer.countDown();

        whileBusy(Shop::skip);

        assertThat(questions).hasValue(0);
    }

    @Test
    void aTimeOutDoesNotWaitForTheHoldersName() {
        whileBusy(shop -> assertThatExceptionOfType(LockTimeoutException.class)
                .isThrownBy(shop::sell)
                .satisfies(busy -> assertThat(busy.holder()).isEmpty()));
    }

    private void whileBusy(Consumer<Shop> test) {
        try (App app = new App()) {
            app.store.holdElsewhere("stock");
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class))
                    .withBean(Holdfast.class, () -> slow(Holdfast.class, app.holdfast))
                    .withBean(Shop.class)
                    .run(context -> test.accept(context.getBean(Shop.class)));
        } finally {
            answer.countDown();
        }
    }

    private <T> T slow(Class<T> type, T target) {
        ProxyFactory proxy = new ProxyFactory(type, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("holder")) {
                questions.incrementAndGet();
                var unused = answer.await(App.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            }
            Object result = call.proceed();
            return result instanceof DistributedLock lock ? slow(DistributedLock.class, lock) : result;
        });
        proxy.setTarget(target);
        return type.cast(proxy.getProxy());
    }

    static class Shop {
        @WithLock(name = "stock", waitFor = "0s")
        public void sell() {}

        @WithLock(name = "stock", skipIfBusy = true)
        public void skip() {}
    }
}
