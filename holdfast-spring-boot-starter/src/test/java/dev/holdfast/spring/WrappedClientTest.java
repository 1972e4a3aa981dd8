package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockMode;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.Once;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Scheduled;

/** An application may decorate its client, which leaves the annotations only the public interfaces. */
class WrappedClientTest {
    @AutoClose
    private final App app = new App();

    @Test
    void aLockIsHeldOrBusy() {
        withShop(shop -> {
            shop.sell(() -> assertThat(app.isLocked("stock")).isTrue());

            try (Lease other = app.takeElsewhere("stock")) {
                assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(() -> shop.sell(() -> {}));
            }
        });
    }

    @Test
    void severalLocksKeepTheirModes() {
        withShop(shop -> {
            try (Lease reader =
                    app.other.getReadWriteLock("prices").readSide().tryAcquire().orElseThrow()) {
                shop.order(() -> assertThat(app.holdfast.getLock("stock").isHeldByCurrentThread())
                        .isTrue());
                shop.orderLater(() -> assertThat(app.isLocked("stock")).isTrue())
                        .join();
            }
            assertThat(app.isLocked("stock") || app.isLocked("prices")).isFalse();
        });
    }

    @Test
    void aTickRunsOnceOnTheCallersThread() {
        withShop(shop -> {
            assertThat(shop.report()).contains(Thread.currentThread());
            assertThat(app.isLocked("report")).isFalse();
            assertThat(shop.report()).isEmpty();
        });
    }

    @Test
    void aKeyIsRememberedOnlyAfterASuccess() {
        withShop(shop -> {
            assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> shop.pay(1, 0));
            assertThat(shop.pay(1, 2)).isEqualTo(50);
            assertThatExceptionOfType(AlreadyDoneException.class).isThrownBy(() -> shop.pay(1, 2));
        });
    }

    private void withShop(Consumer<Shop> test) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class))
                .withBean(Holdfast.class, () -> wrap(Holdfast.class, app.holdfast))
                .withBean(Shop.class)
                .run(context -> test.accept(context.getBean(Shop.class)));
    }

    private static <T> T wrap(Class<T> type, T target) {
        ProxyFactory proxy = new ProxyFactory(type, (MethodInterceptor) call -> {
            Object result = call.proceed();
            if (result instanceof Job job) {
                return wrap(Job.class, job);
            }
            if (result instanceof Once once) {
                return wrap(Once.class, once);
            }
            return result instanceof DistributedLock lock ? wrap(DistributedLock.class, lock) : result;
        });
        proxy.setTarget(target);
        return type.cast(proxy.getProxy());
    }

    static class Shop {
        @WithLock(name = "stock", waitFor = "0s")
        public void sell(Runnable work) {
            work.run();
        }

        @WithLock(name = "stock")
        @WithLock(name = "prices", mode = LockMode.READ)
        public void order(Runnable work) {
            work.run();
        }

        @WithLock(name = "stock")
        @WithLock(name = "prices", mode = LockMode.READ)
        public CompletableFuture<Void> orderLater(Runnable work) {
            return CompletableFuture.runAsync(work);
        }

        @Idempotent(name = "payment", key = "#id")
        public int pay(int id, int instalments) {
            return 100 / instalments;
        }

        @RunOnce(name = "report")
        @Scheduled(cron = "0 0 0 29 2 *")
        public Optional<Thread> report() {
            return Optional.of(Thread.currentThread());
        }
    }
}
