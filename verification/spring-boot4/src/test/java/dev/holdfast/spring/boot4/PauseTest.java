package dev.holdfast.spring.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Spring 7 pauses a cached test context while another is in use. */
class PauseTest {

    @Test
    void aPauseNeitherWaitsNorEndsALease() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HoldfastAutoConfiguration.class))
                .withPropertyValues("holdfast.uri=memory:pause", "holdfast.shutdown-grace=1h")
                .run(context -> {
                    try (Lease lease =
                            context.getBean(Holdfast.class).getMutex("a").acquire()) {
                        context.pause();
                        context.restart();

                        assertThat(lease.isValid()).isTrue();
                    }
                });
    }
}
