package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.ConfigurationException;
import dev.holdfast.LockMode;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ClassUtils;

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

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            "#order.id +"             | is wrong
            "#oder.id"                | #oder is not a parameter. Use #order, #any.
            "#p2"                     | #p2 is not a parameter
            "#root"                   | #root is not a parameter
            order.id                  | Write #order for a parameter
            "#order.number"           | has no public property number
            "#order.lines[0].skew"    | has no public property skew
            "#order.lines.get(0).skew"| has no public property skew
            "#order.lines.![skew][0]" | has no public property skew
            "#order.extras['a'].skew" | has no public property skew
            "'x' + #order.id.trimm()" | has no public method trimm
            "#order.id.concat(#nope)" | #nope is not a parameter
            "#order.lines"            | one lock per element
            T(no.Such).of(#order)     | no.Such
            @nobody.key(#order)       | no bean @nobody
            "#hash(#order)"           | no function
            """)
    void aMistypedExpressionIsFound(String expression, String message) {
        assertThatIllegalArgumentException().isThrownBy(() -> key(expression)).withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            "#order.id.toUpperCase()"                 | O1
            "#a0?.lines[0].sku"                       | s
            "#order.lines.size()"                     | 1
            "#order.lines.?[count > 1].![#this.sku][0]" | s
            "#order.extras[gift].count"               | 2
            "#any.sku"                                | s
            "#order.id.empty ? 'none' : #order.id"    | o1
            T(Math).max(#order.lines[0].count, 5)     | 5
            @prefix.concat(#order.id)                 | eu-o1
            """)
    void aRightExpressionPasses(String expression, String part) {
        Line line = new Line("s", 2);
        Order order = new Order("o1", List.of(line), Map.of("gift", line));

        assertThat(key(expression).names(new Object[] {order, line})).containsExactly("n:" + part);
    }

    private static Key key(String expression) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerSingleton("prefix", "eu-");
        Method method = ClassUtils.getMethod(Orders.class, "place", Object.class, Object.class);
        return new Key("n", List.of(expression), "", new Parameters(new Site(Orders.class, method), method), beans);
    }

    private static String refusal(Throwable failure) {
        assertThat(failure).as("the start-up's failure").isNotNull();
        return failure instanceof ConfigurationException ? failure.getMessage() : refusal(failure.getCause());
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Refused {
        String value();
    }

    public record Line(String sku, int count) {}

    public record Order(String id, List<Line> lines, Map<String, Line> extras) {}

    interface Placing<T> {
        void place(T order, Object any);
    }

    interface Orders extends Placing<Order> {}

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
