package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LockNamesTest {

    @Test
    void differentPartsNeverCollide() {
        List<String> awkward = List.of("", "a", ":", "a:", ":a", "a:a", "%", "%3A", "%25", "%253A", "null");
        List<String> names = new ArrayList<>(List.of(LockNames.of("n")));
        for (String first : awkward) {
            names.add(LockNames.of("n", first));
            for (String second : awkward) {
                names.add(LockNames.of("n", first, second));
                awkward.forEach(third -> names.add(LockNames.of("n", first, second, third)));
            }
        }
        assertThat(names).doesNotHaveDuplicates();
    }

    @Test
    void equalValuesGiveOneName() {
        assertThat(LockNames.of("n", 100, 100L, new BigDecimal("100.00"), DayOfWeek.MONDAY, new Id("eu", 7)))
                .isEqualTo("n:100:100:100:MONDAY:eu:7");
    }

    @Test
    void partsWithoutAStableTextAreRefused() {
        Runnable lambda = () -> {};
        for (Object part : Arrays.asList(
                null,
                new Object(),
                lambda,
                new byte[] {1},
                List.of(1),
                Map.of(),
                Optional.empty(),
                Date.from(Instant.EPOCH),
                new Id(null, 1),
                new Wrapper(),
                new LazyEntity())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> LockNames.of("n", "first", part))
                    .withMessageStartingWith("A key part is");
        }
    }

    private static class Entity {}

    /** Like a persistence provider's proxy, it passes the call to an object that it has loaded. */
    private static final class LazyEntity extends Entity {
        private final Object target = new Entity();

        @Override
        public String toString() {
            return target.toString();
        }
    }

    private record Id(String region, int number) {}

    private static final class Wrapper {
        @Override
        public String toString() {
            return "wrapper of " + super.toString();
        }
    }
}
