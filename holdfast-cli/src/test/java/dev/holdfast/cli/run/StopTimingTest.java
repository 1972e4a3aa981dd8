package dev.holdfast.cli.run;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StopTimingTest {

    @Test
    void byDefaultTermComesSixSecondsBeforeTheEndAndKillOne() {
        StopTiming timing = StopTiming.of(ofSeconds(30), null);

        assertThat(timing.untilTerm(ofSeconds(6))).isZero();
        assertThat(timing.untilKill(ofSeconds(1))).isZero();
        assertThat(timing.graceAfterLoss()).isEqualTo(ofSeconds(1));
    }

    @Test
    void aStoreThatVouchesForLessShortensTheGrace() {
        StopTiming timing = StopTiming.of(Duration.ofMinutes(10), null);

        assertThat(timing.within(ofSeconds(590))).isEqualTo(timing);
        assertThat(timing.within(ofSeconds(40)).untilTerm(ofSeconds(11))).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 30, 86_400})
    void theLongestGraceLeavesAHealthyLeaseAlone(int seconds) {
        Duration lease = ofSeconds(seconds);
        StopTiming timing = StopTiming.of(lease, lease.dividedBy(4));
        Duration margin = lease.dividedBy(100).plus(ofMillis(100));

        assertThat(timing.untilTerm(lease.minus(margin).minus(timing.renewalInterval())))
                .isPositive();
    }
}
