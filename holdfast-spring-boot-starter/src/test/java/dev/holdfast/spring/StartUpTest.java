package dev.holdfast.spring;

import static dev.holdfast.spring.App.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.LockMode;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** What cannot work is refused before the first call. */
class StartUpTest {

    static Stream<Class<?>> mistakes() {
        return Stream.of(StartUpTest.class.getDeclaredClasses())
                .filter(type -> type.isAnnotationPresent(Refused.class));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeStopsTheApplication(Class<?> bean) {
        try (App app = new App()) {
            assertThat(refusal(catchThrowable(() -> app.start(bean))))
                    .contains(bean.getAnnotation(Refused.class).value());
        }
    }

    @Test
    void anAnnotationWithoutAClientStopsTheApplication() {
        Throwable failure = catchThrowable(() -> new AnnotationConfigApplicationContext(
                WithLockTest.Till.class, HoldfastAnnotationAutoConfiguration.class));

        assertThat(refusal(failure)).contains("need one Holdfast bean");
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Refused {
        String value();
    }

    @Refused("StartUpTest$LazyTypo.run cannot work. The expression \"#skew\"")
    @Lazy
    static class LazyTypo {
        @WithLock(name = "n", key = "#skew")
        void run(String sku) {}
    }

    @Refused("private method")
    static class PrivateMethod {
        @WithLock(name = "n")
        private void run() {}

        void start() {
            run();
        }
    }

    @Refused("static method")
    static class StaticMethod {
        @WithLock(name = "n")
        static void run() {}
    }

    @Refused("final method")
    static class FinalMethod {
        @WithLock(name = "n")
        final void run() {}
    }

    @Refused("final class")
    static final class FinalClass {
        @WithLock(name = "n")
        void run() {}
    }

    @Refused("life-cycle callback")
    static class Callback {
        @PostConstruct
        @WithLock(name = "n")
        void run() {}
    }

    @Refused("waitFor is \"5\". Give a time with its unit")
    static class NoUnit {
        @WithLock(name = "n", waitFor = "5")
        void run() {}
    }

    @Refused("maxHoldTime is \"soon\"")
    static class NoTime {
        @WithLock(name = "n", maxHoldTime = "soon")
        void run() {}
    }

    @Refused("at least 500 ms")
    static class ShortLease {
        @WithLock(name = "n", leaseTime = "10ms")
        void run() {}
    }

    @Refused("share one wait")
    static class TwoWaits {
        @WithLock(name = "a", waitFor = "1s")
        @WithLock(name = "b", waitFor = "2s")
        void run() {}
    }

    @Refused("no.such.property")
    static class UnknownProperty {
        @WithLock(name = "${no.such.property}")
        void run() {}
    }

    @Refused("a name is plain text")
    static class ExpressionInName {
        @WithLock(name = "stock:#sku")
        void run(String sku) {}
    }

    @Refused("needs a collection or an array")
    static class EachOfOne {
        @WithLock(name = "n", each = "#sku")
        void run(String sku) {}
    }

    @Refused("PERMITS")
    static class Permits {
        @WithLock(name = "n", mode = LockMode.PERMITS)
        void run() {}
    }

    @Refused("A skipped call has no")
    static class SkippedValue {
        @WithLock(name = "n", skipIfBusy = true)
        String run() {
            return "";
        }
    }

    @Refused("A skipped call has no")
    static class SkippedLaterValue {
        @WithLock(name = "n", skipIfBusy = true)
        CompletableFuture<String> run() {
            return new CompletableFuture<>();
        }
    }

    @Refused("cannot follow the work")
    static class PlainFuture {
        @WithLock(name = "n")
        Future<String> run() {
            return new CompletableFuture<>();
        }
    }

    @Refused("cannot follow the work")
    static class OtherPublisher {
        @WithLock(name = "n")
        Flow.Publisher<String> run() {
            return subscriber -> {};
        }
    }

    @Refused("takes its ticks from @Scheduled")
    static class NotScheduled {
        @RunOnce
        void run() {}
    }

    @Refused("has no ticks")
    static class OneOff {
        @RunOnce
        @Scheduled(initialDelay = 1)
        void run() {}
    }

    @Refused("transactions have the highest precedence")
    @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE)
    static class TransactionsFirst {
        @Transactional
        @WithLock(name = "n")
        public void run() {}
    }
}
