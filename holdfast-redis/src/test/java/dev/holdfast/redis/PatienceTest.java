package dev.holdfast.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PatienceTest {
    private final Patience patience = new Patience();

    @Test
    void followsTheLeaseAtStake() {
        assertThat(patience.allowedSilence(50)).isEqualTo(MILLISECONDS.toNanos(75));
        assertThat(patience.allowedSilence(1200)).isEqualTo(MILLISECONDS.toNanos(200));
        assertThat(patience.allowedSilence(Operation.NO_LEASE)).isEqualTo(MILLISECONDS.toNanos(400));
    }

    @Test
    void growsUntilASlowServerGetsThroughAndShrinksWhenItRecovers() {
        long slowReply = MILLISECONDS.toNanos(600);

        patience.gaveUpAfter(patience.allowedSilence(30_000));
        assertThat(patience.allowedSilence(30_000)).isGreaterThan(slowReply);
        patience.answeredAfter(slowReply);
        assertThat(patience.allowedSilence(30_000)).isGreaterThan(slowReply);
        patience.answeredAfter(MILLISECONDS.toNanos(1));
        assertThat(patience.allowedSilence(30_000)).isEqualTo(MILLISECONDS.toNanos(400));
    }
}
