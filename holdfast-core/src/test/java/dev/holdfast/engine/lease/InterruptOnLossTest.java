package dev.holdfast.engine.lease;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.engine.client.Client;
import dev.holdfast.memory.MemoryControl;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A holder that has seen its loss has had its interrupt, so that none can hit the thread's next work. */
class InterruptOnLossTest {
    private static final LockOptions OPTIONS = LockOptions.defaults().withInterruptOnLoss(true);

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect("memory:interrupt-on-loss?clock=manual");

    private final CompletableFuture<Boolean> freed = new CompletableFuture<>();

    /** Keeps the listener threads busy, so that the interrupt that they would bring is late. */
    @BeforeEach
    void occupyListeners() {
        Lease lost = holdfast.getMutex("lost").tryAcquire().orElseThrow();
        MemoryControl.of(holdfast).forceRelease("lost");
        IntStream.range(0, 64).forEach(i -> lost.onLost(loss -> freed.join()));
    }

    @AfterEach
    void free() {
        freed.complete(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofALock(boolean several) {
        Leasable lock = several ? holdfast.getMultiLock(List.of("x", "y"), OPTIONS) : holdfast.getMutex("x", OPTIONS);

        assertThat(isInterruptedOnSeeingTheLoss(lock.tryAcquire().orElseThrow()))
                .isTrue();
    }

    @Test
    void ofAJob() {
        AtomicBoolean interrupted = new AtomicBoolean();

        Assertions.assertThrows(
                LeaseLostException.class,
                () -> holdfast.getJob("x", OPTIONS)
                        .run(Instant.EPOCH, lease -> interrupted.set(isInterruptedOnSeeingTheLoss(lease))));

        assertThat(interrupted).isTrue();
        assertThat(Thread.interrupted()).isFalse();
    }

    private boolean isInterruptedOnSeeingTheLoss(Lease lease) {
        String grant = lease.id().substring(0, lease.id().lastIndexOf(':'));
        var unused = ((Client) holdfast).store().recall("x", grant, 0, "why");
        // The news comes on the timer thread.
        CompletableFuture.runAsync(() -> await().pollDelay(ofMillis(1)).until(() -> !lease.isValid()))
                .join();
        return !lease.isValid() && Thread.interrupted();
    }
}
