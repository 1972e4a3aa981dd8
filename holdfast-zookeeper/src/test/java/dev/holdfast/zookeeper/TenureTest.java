package dev.holdfast.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Times are plain numbers here, and the time-out is 1600. */
class TenureTest {
    private final Tenure tenure = new Tenure();

    @BeforeEach
    void connect() {
        tenure.connected(100, 1600);
    }

    @Test
    void nothingCountsUntilTheQuorumConfirms() {
        beatUntil(1000);
        assertThat(tenure.keptUntil()).isZero();
    }

    @Test
    void aYoungSessionCountsFromItsConnection() {
        beatUntil(400);
        tenure.quorumAnswered(450, 460);
        assertThat(tenure.keptUntil()).isEqualTo(100 + 1600);
    }

    @Test
    void aHeartbeatCountsOnceAFollowerHasHadTimeToReportIt() {
        beatUntil(2000);
        tenure.quorumAnswered(2011, 2020);
        assertThat(tenure.keptUntil()).isEqualTo(1500 + 1600);
        tenure.quorumAnswered(2021, 2030);
        assertThat(tenure.keptUntil()).isEqualTo(1600 + 1600);
    }

    @Test
    void aReportMayBeLostUntilARequestThatLeftAfterItIsAnswered() {
        tenure.leaderAnswered(370, 380);
        tenure.quorumAnswered(780, 800);
        tenure.quorumAnswered(790, 810);
        assertThat(tenure.keptUntil()).isEqualTo(100 + 1600);
        tenure.quorumAnswered(801, 820);
        assertThat(tenure.keptUntil()).isEqualTo(370 + 1600);
    }

    @Test
    void anAnswerThatComesNearTheExpiryProvesNothing() {
        beatUntil(400);
        assertThat(tenure.leaderAnswered(1400, 1500)).isFalse();
        tenure.quorumAnswered(1510, 1520);
        assertThat(tenure.keptUntil()).isEqualTo(100 + 1600);
    }

    @Test
    void aNewConnectionCountsOnlyAfterAConfirmationOfItsOwn() {
        tenure.quorumAnswered(200, 210);
        tenure.connected(1000, 1600);
        assertThat(tenure.keptUntil()).isEqualTo(100 + 1600);
        tenure.quorumAnswered(1100, 1110);
        assertThat(tenure.keptUntil()).isEqualTo(1000 + 1600);
    }

    private void beatUntil(long last) {
        for (long sentAt = 200; sentAt <= last; sentAt += 100) {
            assertThat(tenure.leaderAnswered(sentAt, sentAt + 10)).isTrue();
        }
    }
}
