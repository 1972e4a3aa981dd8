package dev.holdfast.engine.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.memory.MemoryControl;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LongHoldWarningTest {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @AutoClose
    private final Holdfast holdfast = Holdfast.builder()
            .uri("memory:long-holds?clock=manual")
            .longHoldWarning(ofMinutes(1))
            .build();

    private final MemoryControl clock = MemoryControl.of(holdfast);

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void restoreLog() {
        System.setErr(original);
    }

    @Test
    void aLeaseIsWarnedOfOnceWithWhereItsThreadIsAndGoesOn() {
        DistributedLock lock = holdfast.getLock("stuck\nlock");
        lock.lock();
        try {
            clock.advance(ofSeconds(59));
            assertThat(logged()).isEmpty();

            dawdle();
        } finally {
            lock.unlock();
        }

        assertThat(logged())
                .containsOnlyOnce("has been held for more than 60 s")
                .contains("\"stuck\\u000alock\"", "LongHoldWarningTest.dawdle");
    }

    @Test
    void aJobShowsTheStackOfItsTask() {
        holdfast.getJob("report").run(Instant.EPOCH, lease -> dawdle());

        assertThat(logged()).containsOnlyOnce("\"report\"").contains("LongHoldWarningTest.dawdle");
    }

    @Test
    void neitherALeaseThatHasEndedNorALeaderIsWarnedOf() {
        holdfast.getMutex("quick").tryAcquire().orElseThrow().close();
        var unused = holdfast.getElection("leader").join();

        dawdle();

        assertThat(holdfast.getElection("leader").leader()).isPresent();
        assertThat(logged()).doesNotContain("has been held");
    }

    private void dawdle() {
        clock.advance(ofMinutes(10));
    }

    private String logged() {
        return log.toString(UTF_8);
    }
}
