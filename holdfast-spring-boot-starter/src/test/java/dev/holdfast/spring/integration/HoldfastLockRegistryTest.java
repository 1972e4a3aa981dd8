package dev.holdfast.spring.integration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLostException;
import dev.holdfast.memory.MemoryControl;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.ExpirableLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;

class HoldfastLockRegistryTest {
    @AutoClose
    private final Holdfast here = Holdfast.connect("memory:registry");

    @AutoClose
    private final Holdfast there = Holdfast.connect("memory:registry");

    private final LockRegistry registry = new HoldfastLockRegistry(here);
    private final LockRegistry rival = new HoldfastLockRegistry(there);

    @Test
    void aKeyIsOneReentrantLockAcrossClients() throws Exception {
        registry.executeLocked("a", () -> {
            assertThat(registry.obtain("a").tryLock()).isTrue();
            registry.obtain("a").unlock();

            assertThat(there.getLock("a").tryLock()).isFalse();
            assertThatThrownBy(() -> rival.executeLocked("a", Duration.ofMillis(10), () -> "ran"))
                    .isInstanceOf(TimeoutException.class);
        });

        assertThat(rival.executeLocked("a", Duration.ofSeconds(30), () -> "ran"))
                .isEqualTo("ran");
    }

    @Test
    void aLockKeepsItsOwnExceptionsAndEqualsItself() {
        Lock lock = registry.obtain("a");

        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
        assertThat(List.of(lock).contains(lock)).isTrue();
    }

    @Test
    void twoLocksForOneKeyAreEqual() {
        assertThat(registry.obtain("a"))
                .isEqualTo(registry.obtain("a"))
                .hasSameHashCodeAs(registry.obtain("a"))
                .isNotEqualTo(registry.obtain("b"))
                .isNotEqualTo(rival.obtain("a"))
                .isNotEqualTo(null);
    }

    @Test
    void renewingKeepsAFixedLeaseAndTellsOfALoss() {
        RenewableLockRegistry renewable = (RenewableLockRegistry) registry;
        DistributedLock lock = (DistributedLock) registry.obtain("a");
        assertThatThrownBy(() -> renewable.renewLock("a")).isInstanceOf(IllegalMonitorStateException.class);
        lock.lock(10, SECONDS);

        renewable.renewLock("a");
        MemoryControl.of(here).advance(Duration.ofSeconds(11));
        assertThat(lock.isHeldByCurrentThread()).isTrue();

        MemoryControl.of(here).forceRelease("a");
        assertThatThrownBy(() -> renewable.renewLock("a")).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void expiringLeavesAHeldLockAlone() throws Exception {
        registry.executeLocked("a", () -> {
            ((ExpirableLockRegistry) registry).expireUnusedOlderThan(0);

            assertThat(rival.obtain("a").tryLock()).isFalse();
        });
    }

    @Test
    void takesOnlyKeysWhoseTextIsTheSameEverywhere() {
        LockRegistry prefixed = new HoldfastLockRegistry(here, "flow:");
        UUID id = new UUID(1, 2);

        assertThat(((DistributedLock) prefixed.obtain(id)).name()).isEqualTo("flow:" + id);
        assertThat(((DistributedLock) prefixed.obtain(42L)).name()).isEqualTo("flow:42");
        assertThat(((DistributedLock) prefixed.obtain(DayOfWeek.MONDAY)).name()).isEqualTo("flow:MONDAY");
        assertThatIllegalArgumentException().isThrownBy(() -> registry.obtain(new Object()));
        assertThatIllegalArgumentException().isThrownBy(() -> registry.obtain(null));
    }

    @Test
    void springIntegrationElectsOneLeaderAtATime() {
        LockRegistryLeaderInitiator first = initiator(registry);
        LockRegistryLeaderInitiator second = initiator(rival);
        try {
            first.start();
            await().until(first.getContext()::isLeader);
            second.start();
            await().until(() -> !here.admin().inspect("leader").waiters().isEmpty());
            assertThat(second.getContext().isLeader()).isFalse();

            first.stop();

            await().until(second.getContext()::isLeader);
        } finally {
            first.destroy();
            second.destroy();
        }
    }

    private static LockRegistryLeaderInitiator initiator(LockRegistry locks) {
        LockRegistryLeaderInitiator initiator = new LockRegistryLeaderInitiator(locks);
        initiator.setHeartBeatMillis(30_000);
        return initiator;
    }
}
