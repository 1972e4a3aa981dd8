package dev.holdfast.redis.store.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.redis.store.protocol.Operation;
import org.junit.jupiter.api.Test;

class SilenceTimeoutTest {
    private final SilenceTimeout patience = new SilenceTimeout();

    @Test
    void followsTheLeaseAtStake() {
        assertThat(patience.allowedSilence(50, 0)).isEqualTo(MILLISECONDS.toNanos(75));
        assertThat(patience.allowedSilence(1200, 0)).isEqualTo(MILLISECONDS.toNanos(200));
        assertThat(patience.allowedSilence(Operation.NO_LEASE, 0)).isEqualTo(MILLISECONDS.toNanos(400));
    }

    @Test
    void growsUntilASlowServerGetsThroughAndShrinksWhenItRecovers() {
        long slowReply = MILLISECONDS.toNanos(600);

        patience.gaveUpAfter(patience.allowedSilence(30_000, 0), 0);
        assertThat(patience.allowedSilence(30_000, 0)).isGreaterThan(slowReply);
        patience.answeredAfter(slowReply, 0);
        assertThat(patience.allowedSilence(30_000, 0)).isGreaterThan(slowReply);
        patience.answeredAfter(MILLISECONDS.toNanos(1), 0);
        assertThat(patience.allowedSilence(30_000, 0)).isEqualTo(MILLISECONDS.toNanos(400));
    }

    @Test
    void oneSlowReplyIsForgotten() {
        patience.answeredAfter(MILLISECONDS.toNanos(2000), 0);

        assertThat(patience.allowedSilence(1200, MILLISECONDS.toNanos(3000))).isEqualTo(MILLISECONDS.toNanos(200));
    }
}
