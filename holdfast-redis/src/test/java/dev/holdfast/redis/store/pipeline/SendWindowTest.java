package dev.holdfast.redis.store.pipeline;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SendWindowTest {
    private static final long NEAR = MICROSECONDS.toNanos(200);
    private static final long FAR = MILLISECONDS.toNanos(150);
    private static final long CHEAP = MILLISECONDS.toNanos(1);
    private static final long DEAR = MILLISECONDS.toNanos(300);

    private final SendWindow window = new SendWindow(32);

    @Test
    void oneSlowCallShrinksItAndQuickOnesRestoreIt() {
        window.answered(NEAR, NEAR, true);
        assertThat(window.rounds()).isEqualTo(6);

        window.answered(NEAR + DEAR, DEAR, false);
        assertThat(window.rounds()).isEqualTo(2);

        for (int i = 0; i < 50; i++) {
            window.answered(NEAR + 2 * CHEAP, CHEAP, false);
        }
        assertThat(window.rounds()).isEqualTo(6);
    }

    @Test
    void aDistantServerIsKeptBusyUnlessItsCallsAreSlow() {
        window.answered(FAR, FAR, true);
        window.answered(FAR + CHEAP, FAR, false);
        assertThat(window.rounds()).isEqualTo(32);

        window.answered(FAR + DEAR, DEAR, false);
        assertThat(window.rounds()).isEqualTo(2);
    }

    @Test
    void aRoundTripThatHasGrownIsLearnedFromLoneCalls() {
        window.answered(NEAR, NEAR, true);

        for (int i = 0; i < 50; i++) {
            window.answered(FAR, FAR, true);
        }

        assertThat(window.rounds()).isEqualTo(32);
    }

    @Test
    void smallRoundsFillTheRoundTripUnlessCallsAreSlow() {
        window.answered(NEAR, NEAR, true);
        assertThat(window.smallRounds()).isEqualTo(6);

        window.answered(NEAR + DEAR, DEAR, false);
        assertThat(window.smallRounds()).isEqualTo(2);
    }
}
