package dev.holdfast.bench;

import static dev.holdfast.bench.subject.Subject.FLOOR;
import static dev.holdfast.bench.subject.Subject.HOLDFAST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanTest {
    @Test
    void warmsEveryoneThenTakesTurnsToLead() {
        assertThat(plan("--subjects holdfast,floor --workloads solo --repeats 2 --no-delay"))
                .extracting(Plan.Step::subject)
                .containsExactly(HOLDFAST, FLOOR, HOLDFAST, FLOOR, FLOOR, HOLDFAST);
    }

    @Test
    void aFlagOverridesQuickWhereverItStands() {
        assertThat(Options.parse("--window=1.5s", "--quick").window).isEqualTo(Duration.ofMillis(1_500));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --fast                           | unknown option
            --subjects jedis                 | unknown subject
            --workloads solo,                | unknown workload
            --window soon                    | takes a time
            --window 0                       | at least 10ms
            --repeats 0                      | whole number
            --repeats                        | needs a value
            --jvm Xmx1g                      | one JVM option
            --subjects floor --workloads hot | none of these subjects
            """)
    void refusesInOneLine(String commandLine, String message) {
        assertThatThrownBy(() -> plan(commandLine))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("\n");
    }

    private static List<Plan.Step> plan(String commandLine) {
        return Plan.of(Options.parse(commandLine.split(" ", -1)));
    }
}
