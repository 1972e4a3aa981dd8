package dev.holdfast.zookeeper.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Times are plain numbers here, and the time-out is 1600. */
class SessionDeadlineTest {
    /** The time-out, less 1% for a server whose clock runs fast. */
    private static final long ASSURED = 1584;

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
    void driftIsAllowedForOverTheWholeTimeOutHoweverLateTheConfirmation() {
        deadline.quorumAnswered(1000, 1010);
        assertThat((deadline.keptUntil() - 100) * 1.01).isLessThanOrEqualTo(1600);
    }

    @Test
    void aYoungSessionCountsFromItsConnection() {
        beatUntil(400);
        deadline.quorumAnswered(450, 460);
        assertThat(deadline.keptUntil()).isEqualTo(100 + ASSURED);
    }

    @Test
    void aHeartbeatCountsOnceAFollowerHasHadTimeToReportIt() {
        beatUntil(2000);
        deadline.quorumAnswered(2011, 2020);
        assertThat(deadline.keptUntil()).isEqualTo(1500 + ASSURED);
        deadline.quorumAnswered(2021, 2030);
        assertThat(deadline.keptUntil()).isEqualTo(1600 + ASSURED);
    }

    @Test
    void aReportMayBeLostUntilARequestThatLeftAfterItIsAnswered() {
        deadline.leaderAnswered(370, 380);
        deadline.quorumAnswered(780, 800);
        deadline.quorumAnswered(790, 810);
        assertThat(deadline.keptUntil()).isEqualTo(100 + ASSURED);
        deadline.quorumAnswered(801, 820);
        assertThat(deadline.keptUntil()).isEqualTo(370 + ASSURED);
    }

    @Test
    void anAnswerThatComesNearTheExpiryProvesNothing() {
        beatUntil(400);
        assertThat(deadline.leaderAnswered(1400, 1500)).isFalse();
        deadline.quorumAnswered(1510, 1520);
        assertThat(deadline.keptUntil()).isEqualTo(100 + ASSURED);
    }

    @Test
    void aNewConnectionCountsOnlyAfterAConfirmationOfItsOwn() {
        deadline.quorumAnswered(200, 210);
        deadline.connected(1000, 1600);
        assertThat(deadline.keptUntil()).isEqualTo(100 + ASSURED);
        deadline.quorumAnswered(1100, 1110);
        assertThat(deadline.keptUntil()).isEqualTo(1000 + ASSURED);
    }

    private void beatUntil(long last) {
        for (long sentAt = 200; sentAt <= last; sentAt += 100) {
            assertThat(deadline.leaderAnswered(sentAt, sentAt + 10)).isTrue();
        }
    }
}
