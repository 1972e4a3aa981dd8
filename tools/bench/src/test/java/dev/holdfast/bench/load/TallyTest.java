package dev.holdfast.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.holdfast.bench.load.Window.Phase;
import org.junit.jupiter.api.Test;

class TallyTest {
    private final Tally tally = new Tally();

    @Test
    void findsPercentilesAcrossWorkers() {
        for (long millis = 1; millis <= 100; millis++) {
            Tally worker = new Tally();
            worker.granted(Phase.OPEN, millis * 1_000_000);
            worker.addTo(tally);
        }

        assertThat(tally.cycles()).isEqualTo(100);
        assertThat(tally.waitMicros(50)).isCloseTo(50_000, withinPercentage(1));
        assertThat(tally.waitMicros(99)).isCloseTo(99_000, withinPercentage(1));
    }

    @Test
    void aWaitThatOutlastsTheWindowCountsButIsNoCycle() {
        tally.granted(Phase.LEAD_IN, 9_000_000_000L);
        tally.granted(Phase.OPEN, 1_000);
        tally.granted(Phase.CLOSED, 3_000_000_000L);

        assertThat(tally.cycles()).isEqualTo(1);
        assertThat(tally.waitMicros(100)).isCloseTo(3_000_000, withinPercentage(1));
    }

    @Test
    void aWaitThatNeverEndsCountsToo() {
        tally.neverEnded(13_000_000_000L);

        assertThat(tally.stuck()).isEqualTo(1);
        assertThat(tally.waitMicros(100)).isCloseTo(13_000_000, withinPercentage(1));
    }
}
