package dev.holdfast.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private final WarmUp warmUp = new WarmUp(Duration.ofSeconds(60));

    @Test
    void lastsTheFullTimeEvenIfSteadyEarly() {
        while (warmUp.needsAnotherRound()) {
            warmUp.record(1_000, 300);
        }

        assertThat(warmUp.isSteady()).isTrue();
        assertThat(warmUp.spent()).hasSeconds(60);
    }

    @Test
    void goesOnWhileASlowWorkloadStillGainsThenGivesUp() {
        for (double slow = 100; warmUp.needsAnotherRound(); slow *= 1.3) {
            warmUp.record(20_000, slow);
        }

        assertThat(warmUp.isSteady()).isFalse();
        assertThat(warmUp.spent()).hasSeconds(90);
    }
}
