package dev.holdfast.spring.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.util.ClassUtils;

class LockKeyTest {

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

    private static LockKey key(String expression) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerSingleton("prefix", "eu-");
        Method method = ClassUtils.getMethod(Orders.class, "place", Object.class, Object.class);
        return new LockKey(
                "n",
                List.of(expression),
                "",
                new ParameterVariables(new AnnotatedMethod(Orders.class, method), method),
                beans);
    }

    public record Line(String sku, int count) {}

    public record Order(String id, List<Line> lines, Map<String, Line> extras) {}

    interface Placing<T> {
        void place(T order, Object any);
    }

    interface Orders extends Placing<Order> {}
}
