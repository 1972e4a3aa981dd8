package dev.holdfast.spring.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastIntegrationAutoConfiguration;
import dev.holdfast.spring.integration.HoldfastLockRegistry;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.integration.support.locks.DistributedLock;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;

/** What only code that is compiled against Spring Integration 7 can ask for. */
class SpringIntegration7Test {

    @Test
    void theRegistryFitsEveryTypeArgumentAndATimeToLiveIsAFixedLease() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        HoldfastAutoConfiguration.class, HoldfastIntegrationAutoConfiguration.class))
                .withPropertyValues("holdfast.uri=memory:seven?clock=manual", "holdfast.shutdown-grace=0s")
                .withBean(Flow.class)
                .run(context -> {
                    Flow flow = context.getBean(Flow.class);
                    Holdfast holdfast = context.getBean(Holdfast.class);
                    assertThat(flow.timed()).isSameAs(flow.any()).isSameAs(flow.plain());

                    flow.timed().obtain("a").lock(Duration.ofSeconds(5));
                    assertThat(flow.timed().obtain("b").tryLock(Duration.ZERO, Duration.ofSeconds(9)))
                            .isTrue();
                    MemoryControl.of(holdfast).advance(Duration.ofSeconds(6));

                    assertThat(holdfast.getLock("a").isLocked()).isFalse();
                    assertThat(holdfast.getLock("b").isLocked()).isTrue();
                    MemoryControl.of(holdfast).advance(Duration.ofSeconds(4));
                    assertThat(holdfast.getLock("b").isLocked()).isFalse();
                });
    }

    @Test
    void renewingSetsANewTimeToLive() {
        try (Holdfast holdfast = Holdfast.connect("memory:renew?clock=manual")) {
            Object registry = new HoldfastLockRegistry(holdfast);
            RenewableLockRegistry<?> renewable = (RenewableLockRegistry<?>) registry;
            ((DistributedLock) renewable.obtain("a")).lock(Duration.ofSeconds(5));

            renewable.renewLock("a", Duration.ofMinutes(2));

            MemoryControl.of(holdfast).advance(Duration.ofSeconds(110));
            assertThat(holdfast.getLock("a").isHeldByCurrentThread()).isTrue();
            MemoryControl.of(holdfast).advance(Duration.ofSeconds(11));
            assertThat(holdfast.getLock("a").isLocked()).isFalse();
        }
    }

    record Flow(LockRegistry<?> any, LockRegistry<Lock> plain, LockRegistry<DistributedLock> timed) {}
}
