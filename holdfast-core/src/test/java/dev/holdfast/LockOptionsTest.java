package dev.holdfast;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LockOptionsTest {
    private static final LockOptions NONE = LockOptions.defaults();

    @Test
    void optionsAreEqualIfAllTheirValuesAre() {
        assertThat(variants()).doesNotHaveDuplicates().isEqualTo(variants()).hasSameHashCodeAs(variants());
        assertThat(NONE.withFairness(false)).isEqualTo(NONE).hasSameHashCodeAs(NONE);
    }

    @Test
    void theTextListsWhatDiffersFromTheDefaults() {
        assertThat(variants())
                .map(LockOptions::toString)
                .containsExactly(
                        "LockOptions[]",
                        "LockOptions[lease time 5 s]",
                        "LockOptions[lease time 6 s]",
                        "LockOptions[fixed lease 5 s]",
                        "LockOptions[max hold time 5 s]",
                        "LockOptions[interrupt on loss]",
                        "LockOptions[fair]",
                        "LockOptions[interrupt on loss, fair]");
    }

    private static List<LockOptions> variants() {
        return List.of(
                NONE,
                NONE.withLeaseTime(ofSeconds(5)),
                NONE.withLeaseTime(ofSeconds(6)),
                NONE.withFixedLease(ofSeconds(5)),
                NONE.withMaxHoldTime(ofSeconds(5)),
                NONE.withInterruptOnLoss(true),
                NONE.withFairness(true),
                NONE.withFairness(true).withInterruptOnLoss(true));
    }
}
