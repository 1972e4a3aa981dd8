package dev.holdfast.spring.internal.plan;

import static java.time.temporal.ChronoUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {

    @ParameterizedTest
    @CsvSource({
        "2,PT2M",
        "500ms,PT0.5S",
        "5S,PT5S",
        "pt1h,PT1H",
        "1m30s,PT90S",
        "1d 1ms,PT24H0.001S",
        "-(1h 30m),PT-90M"
    })
    void readsWhatSpringDoes(String text, Duration time) {
        assertThat(Durations.parse(text, MINUTES)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"soon", "5x", "1m30", "1.5s", "5 s"})
    void refusesTheRest(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Durations.parse(text, MINUTES));
    }
}
