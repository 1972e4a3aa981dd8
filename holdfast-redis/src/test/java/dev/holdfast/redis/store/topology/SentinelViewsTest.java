package dev.holdfast.redis.store.topology;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.redis.store.config.ServerAddress;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SentinelViewsTest {
    private static final ServerAddress OURS = new ServerAddress("ours", 6379);
    private static final ServerAddress OTHER = new ServerAddress("other", 6379);

    private final SentinelViews views = new SentinelViews(3);

    @BeforeEach
    void agree() {
        for (int sentinel = 0; sentinel < 3; sentinel++) {
            says(sentinel, OURS, 5, 0);
        }
    }

    @Test
    void oneSentinelIsEnoughForANewerEpochOnly() {
        assertThat(says(0, OTHER, 4, 60)).isEqualTo(OURS);
        assertThat(says(0, OTHER, 5, 61)).isEqualTo(OURS);
        assertThat(says(0, OTHER, 6, 62)).isEqualTo(OTHER);
    }

    @Test
    void aMajorityIsFollowedToALowerEpochOnceNobodyNamesOurMaster() {
        says(2, OURS, 5, 4);
        says(0, OTHER, 1, 8);
        assertThat(says(1, OTHER, 1, 8)).isEqualTo(OURS);
        assertThat(says(1, OTHER, 1, 10)).isEqualTo(OTHER);
    }

    @Test
    void oldAnswersMakeNoMajority() {
        says(0, OTHER, 1, 1);
        assertThat(says(1, OTHER, 1, 60)).isEqualTo(OURS);
    }

    @Test
    void afterAResetTheNextFailoverIsFollowedAtOnceAndForGood() {
        says(0, OURS, 0, 1);
        says(1, OURS, 0, 1);
        says(2, OURS, 5, 1);

        assertThat(says(0, OTHER, 1, 2)).isEqualTo(OTHER);
        assertThat(says(2, OURS, 5, 2)).isEqualTo(OTHER);
    }

    private ServerAddress says(int sentinel, ServerAddress master, long epoch, long second) {
        return views.heard(
                new ServerAddress("sentinel", sentinel),
                new SentinelWatcher.View(master, epoch),
                SECONDS.toNanos(second));
    }
}
