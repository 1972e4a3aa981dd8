package dev.holdfast.engine.locks;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.Holdfast;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.memory.MemoryControl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LockWithinTest {
    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:lock-within?clock=manual");

    private final ThreadLock lock = (ThreadLock) holdfast.getLock("x");

    @Test
    void aBusyLockNamesItsHolder() {
        MemoryControl.of(holdfast).holdElsewhere("x");

        assertThatExceptionOfType(LockTimeoutException.class)
                .isThrownBy(() -> lock.lockWithin(ZERO))
                .satisfies(busy -> assertThat(busy.holder().flatMap(LockHolder::clientName))
                        .hasValue("elsewhere"));
        assertThat(lock.getHoldCount()).isZero();
    }

    @Test
    void itTakesAndReentersTheThreadsLock() throws InterruptedException {
        lock.lockWithin(ZERO);
        lock.lockWithin(ZERO);
        assertThat(holdfast.getLock("x").getHoldCount()).isEqualTo(2);

        lock.unlock();
        lock.unlock();
        assertThat(lock.isLocked()).isFalse();
    }
}
