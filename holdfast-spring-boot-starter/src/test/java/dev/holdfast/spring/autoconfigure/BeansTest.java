package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.Runners.health;
import static dev.holdfast.spring.autoconfigure.Runners.inMemory;
import static dev.holdfast.spring.autoconfigure.Runners.starter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.integration.HoldfastLockRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.integration.support.locks.DefaultLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;

class BeansTest {
    private static final String INDICATOR = "holdfastHealthIndicator";

    @Test
    void theClientIsNamedAfterTheApplicationUnlessAPropertyOrACustomizerSaysOtherwise() {
        ApplicationContextRunner orders = inMemory().withPropertyValues("spring.application.name=orders");
        ApplicationContextRunner named = orders.withPropertyValues("holdfast.client-name=named");

        assertClientName(inMemory().withPropertyValues("spring.application.name="), "holdfast");
        assertClientName(orders, "orders");
        assertClientName(named, "named");
        assertClientName(
                named.withBean(HoldfastBuilderCustomizer.class, () -> builder -> builder.clientName("own")), "own");
    }

    @Test
    void theTimesApply() {
        starter()
                .withPropertyValues(
                        "holdfast.uri=memory:times?clock=manual",
                        "holdfast.lease-time=8s",
                        "holdfast.renewal-interval=1s",
                        "holdfast.max-hold-time=1m")
                .run(context -> {
                    Holdfast holdfast = context.getBean(Holdfast.class);
                    Lease lease = holdfast.getMutex("a").acquire();

                    MemoryControl.of(holdfast).advance(Duration.ofMillis(2500));
                    assertThat(holdfast.getMutex("a").holder().orElseThrow().remaining())
                            .contains(Duration.ofMillis(7500));
                    MemoryControl.of(holdfast).advance(Duration.ofMinutes(1));
                    assertThat(lease.isValid()).isFalse();
                });
    }

    @Test
    void theLimitOnPendingCallsApplies() {
        inMemory().withPropertyValues("holdfast.max-pending-calls=1").run(context -> {
            Holdfast holdfast = context.getBean(Holdfast.class);
            MemoryControl.of(holdfast).holdElsewhere("busy");
            CompletableFuture<Lease> waiting = holdfast.getMutex("busy").acquireAsync();

            assertThatThrownBy(holdfast.getMutex("free")::tryAcquire).hasMessageContaining("maxPendingCalls");
            assertThat(waiting.cancel(true)).isTrue();
        });
    }

    @Test
    void aBadValueNamesItsProperty() {
        for (String property : List.of("lease-time", "outage-limit", "shutdown-grace")) {
            inMemory()
                    .withPropertyValues("holdfast." + property + "=-1s")
                    .run(context ->
                            assertThat(context).getFailure().rootCause().hasMessageContaining("holdfast." + property));
        }
    }

    @Test
    void redisSettingsDoNotDisturbATestInMemory() {
        inMemory()
                .withPropertyValues("holdfast.redis.prefix=app:", "holdfast.redis.ssl-bundle=production")
                .run(context -> assertThat(context).hasSingleBean(Holdfast.class));
    }

    @Test
    void theApplicationsOwnClientIsUsedAndMeasured() {
        starter()
                .withBean("own", Holdfast.class, () -> Holdfast.connect("memory:own"))
                .withBean(SimpleMeterRegistry.class)
                .withPropertyValues("holdfast.metrics.groups=nightly")
                .run(context -> {
                    assertThat(context).hasSingleBean(Holdfast.class).hasBean(INDICATOR);
                    try (Lease lease = context.getBean(Holdfast.class)
                            .getMutex("nightly-1")
                            .acquire()) {
                        assertThat(context.getBean(MeterRegistry.class)
                                        .get("holdfast.held")
                                        .tag("group", "nightly")
                                        .gauge()
                                        .value())
                                .isEqualTo(1);
                    }
                });
    }

    @Test
    void twoClientsWithNoPrimaryStartWithoutTheExtras() {
        starter()
                .withBean("a", Holdfast.class, () -> Holdfast.connect("memory:a"))
                .withBean("b", Holdfast.class, () -> Holdfast.connect("memory:b"))
                .run(context -> assertThat(context).doesNotHaveBean(INDICATOR).doesNotHaveBean(LockRegistry.class));
    }

    @Test
    void metersAndHealthCanBeSwitchedOffAndTheEndpointIsOffUntilExposed() {
        inMemory()
                .withBean(SimpleMeterRegistry.class)
                .withPropertyValues("holdfast.metrics.enabled=false", "management.health.holdfast.enabled=false")
                .run(context -> {
                    context.getBean(Holdfast.class).getMutex("a").acquire().close();

                    assertThat(context.getBean(MeterRegistry.class).getMeters()).isEmpty();
                    assertThat(context).doesNotHaveBean(INDICATOR).doesNotHaveBean(HoldfastEndpoint.class);
                });
    }

    @Test
    void healthFollowsTheStore() {
        inMemory().run(context -> {
            MemoryControl control = MemoryControl.of(context.getBean(Holdfast.class));
            assertThat(health(context)).startsWith("UP");

            control.setReachable(false);
            assertThat(health(context)).startsWith("DOWN").contains("StoreUnavailableException");

            control.setReachable(true);
            assertThat(health(context)).startsWith("UP");
        });
    }

    @Test
    void theLockRegistryYieldsToTheApplications() {
        inMemory().run(context -> assertThat(context).hasSingleBean(HoldfastLockRegistry.class));
        inMemory()
                .withBean("own", DefaultLockRegistry.class, DefaultLockRegistry::new)
                .run(context ->
                        assertThat(context).hasSingleBean(LockRegistry.class).hasBean("own"));
    }

    private static void assertClientName(ApplicationContextRunner runner, String name) {
        runner.run(context -> {
            Holdfast holdfast = context.getBean(Holdfast.class);
            try (Lease lease = holdfast.getMutex("a").acquire()) {
                assertThat(holdfast.getMutex("a").holder().orElseThrow().clientName())
                        .contains(name);
            }
        });
    }
}
