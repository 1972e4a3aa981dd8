package dev.holdfast.bench.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.bench.subject.LockClient;
import dev.holdfast.bench.subject.NamedLock;
import dev.holdfast.bench.workload.Workload;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

class CycleRunTest {
    /** Never reached: a failure ends the window. */
    private static final Duration UNTIL_FAILURE = Duration.ofMinutes(1);

    @Test
    void catchesALockThatDoesNotLock() {
        CycleRun run = new CycleRun(Workload.HOT, () -> client(() -> {}, () -> {}), () -> 0);

        assertThatThrownBy(() -> run.measure(Duration.ZERO, UNTIL_FAILURE)).isInstanceOf(ExclusionViolation.class);
    }

    @Test
    void acceptsALockThatDoes() throws InterruptedException {
        ReentrantLock lock = new ReentrantLock();
        CycleRun run = new CycleRun(Workload.RELAY, () -> client(lock::lock, lock::unlock), () -> 0);

        assertThat(run.measure(Duration.ZERO, Duration.ofMillis(20)).stuck()).isZero();
    }

    @Test
    void reportsTheErrorOfASubject() {
        Runnable broken = () -> {
            throw new IllegalArgumentException("broken");
        };
        CycleRun run = new CycleRun(Workload.SOLO, () -> client(broken, () -> {}), () -> 0);

        assertThatThrownBy(() -> run.measure(Duration.ZERO, UNTIL_FAILURE)).hasRootCauseMessage("broken");
    }

    private static LockClient client(Runnable lock, Runnable unlock) {
        return new LockClient() {
            @Override
            public NamedLock getLock(String name) {
                return NamedLock.of(lock, unlock);
            }

            @Override
            public void close() {}
        };
    }
}
