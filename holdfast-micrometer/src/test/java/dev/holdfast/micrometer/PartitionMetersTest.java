package dev.holdfast.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.memory.MemoryControl;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PartitionMetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void partitionsCountInTheGroupOfTheirNameAndLookingForOneIsNoWait() {
        try (Holdfast holdfast = Holdfast.connect("memory:partition-meters?clock=manual")) {
            HoldfastMetrics.of(registry).attachTo(holdfast);
            MemoryControl control = MemoryControl.of(holdfast);
            control.holdElsewhere("outbox:partition:0");

            holdfast.getPartitions("outbox", 64).join();
            control.advance(Duration.ofSeconds(10));

            assertThat(held("exclusive")).isEqualTo(63);
            assertThat(held("permits")).isEqualTo(1);
            assertThat(registry.get("holdfast.wait").tag("outcome", "busy").timers())
                    .allMatch(timer -> timer.count() == 0);
            assertThat(registry.getMeters())
                    .allMatch(meter -> "outbox".equals(meter.getId().getTag("group")));
        }
    }

    private double held(String mode) {
        return registry.get("holdfast.held").tag("mode", mode).gauge().value();
    }
}
