package dev.holdfast.zookeeper.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Times are plain numbers here, and the time-out is 1600. */
class SessionDeadlineTest {
    private final SessionDeadline deadline = new SessionDeadline();

    @BeforeEach
    void connect() {
        deadline.connected(100, 1600);
    }

    @Test
    void nothingCountsUntilTheQuorumConfirms() {
        beatUntil(1000);
        assertThat(deadline.keptUntil()).isZero();
    }

    @Test
    void aYoungSessionCountsFromItsConnection() {
        beatUntil(400);
        deadline.quorumAnswered(450, 460);
        assertThat(deadline.keptUntil()).isEqualTo(100 + 1600);
    }

    @Test
    void aHeartbeatCountsOnceAFollowerHasHadTimeToReportIt() {
        beatUntil(2000);
        deadline.quorumAnswered(2011, 2020);
        assertThat(deadline.keptUntil()).isEqualTo(1500 + 1600);
        deadline.quorumAnswered(2021, 2030);
        assertThat(deadline.keptUntil()).isEqualTo(1600 + 1600);
    }

    @Test
    void aReportMayBeLostUntilARequestThatLeftAfterItIsAnswered() {
        deadline.leaderAnswered(370, 380);
        deadline.quorumAnswered(780, 800);
        deadline.quorumAnswered(790, 810);
        assertThat(deadline.keptUntil()).isEqualTo(100 + 1600);
        deadline.quorumAnswered(801, 820);
        assertThat(deadline.keptUntil()).isEqualTo(370 + 1600);
    }

    @Test
    void anAnswerThatComesNearTheExpiryProvesNothing() {
        beatUntil(400);
        assertThat(deadline.leaderAnswered(1400, 1500)).isFalse();
        deadline.quorumAnswered(1510, 1520);
        assertThat(deadline.keptUntil()).isEqualTo(100 + 1600);
    }

    @Test
    void aNewConnectionCountsOnlyAfterAConfirmationOfItsOwn() {
        deadline.quorumAnswered(200, 210);
        deadline.connected(1000, 1600);
        assertThat(deadline.keptUntil()).isEqualTo(100 + 1600);
        deadline.quorumAnswered(1100, 1110);
        assertThat(deadline.keptUntil()).isEqualTo(1000 + 1600);
    }

    private void beatUntil(long last) {
        for (long sentAt = 200; sentAt <= last; sentAt += 100) {
            assertThat(deadline.leaderAnswered(sentAt, sentAt + 10)).isTrue();
        }
    }
}
