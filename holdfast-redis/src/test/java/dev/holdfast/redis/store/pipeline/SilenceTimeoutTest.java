package dev.holdfast.redis.store.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.redis.store.protocol.Operation;
import org.junit.jupiter.api.Test;

class SilenceTimeoutTest {
    private final SilenceTimeout timeout = new SilenceTimeout();

    @Test
    void followsTheLeaseAtStake() {
        assertThat(timeout.allowedSilence(50, 0)).isEqualTo(MILLISECONDS.toNanos(75));
        assertThat(timeout.allowedSilence(1200, 0)).isEqualTo(MILLISECONDS.toNanos(200));
        assertThat(timeout.allowedSilence(Operation.NO_LEASE, 0)).isEqualTo(MILLISECONDS.toNanos(400));
    }

    @Test
    void growsUntilASlowServerGetsThroughAndShrinksWhenItRecovers() {
        long slowReply = MILLISECONDS.toNanos(600);

        timeout.gaveUpAfter(timeout.allowedSilence(30_000, 0), 0);
        assertThat(timeout.allowedSilence(30_000, 0)).isGreaterThan(slowReply);
        timeout.answeredAfter(slowReply, 0);
        assertThat(timeout.allowedSilence(30_000, 0)).isGreaterThan(slowReply);
        timeout.answeredAfter(MILLISECONDS.toNanos(1), 0);
        assertThat(timeout.allowedSilence(30_000, 0)).isEqualTo(MILLISECONDS.toNanos(400));
    }

    @Test
    void oneSlowReplyIsForgotten() {
        timeout.answeredAfter(MILLISECONDS.toNanos(2000), 0);

        assertThat(timeout.allowedSilence(1200, MILLISECONDS.toNanos(3000))).isEqualTo(MILLISECONDS.toNanos(200));
    }
}
