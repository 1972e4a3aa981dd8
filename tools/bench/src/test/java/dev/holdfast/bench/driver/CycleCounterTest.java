package dev.holdfast.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.holdfast.bench.driver.MeasurementWindow.Phase;
import org.junit.jupiter.api.Test;

class CycleCounterTest {
    private final CycleCounter counter = new CycleCounter();

    @Test
    void findsPercentilesAcrossWorkers() {
        for (long millis = 1; millis <= 100; millis++) {
            CycleCounter worker = new CycleCounter();
            worker.granted(Phase.OPEN, millis * 1_000_000);
            worker.addTo(counter);
        }

        assertThat(counter.cycles()).isEqualTo(100);
        assertThat(counter.waitMicros(50)).isCloseTo(50_000, withinPercentage(1));
        assertThat(counter.waitMicros(99)).isCloseTo(99_000, withinPercentage(1));
    }

    @Test
    void aWaitThatOutlastsTheWindowCountsButIsNoCycle() {
        counter.granted(Phase.LEAD_IN, 9_000_000_000L);
        counter.granted(Phase.OPEN, 1_000);
        counter.granted(Phase.CLOSED, 3_000_000_000L);

        assertThat(counter.cycles()).isEqualTo(1);
        assertThat(counter.waitMicros(100)).isCloseTo(3_000_000, withinPercentage(1));
    }

    @Test
    void aWaitThatNeverEndsCountsToo() {
        counter.neverEnded(13_000_000_000L);

        assertThat(counter.stuck()).isEqualTo(1);
        assertThat(counter.waitMicros(100)).isCloseTo(13_000_000, withinPercentage(1));
    }
}
