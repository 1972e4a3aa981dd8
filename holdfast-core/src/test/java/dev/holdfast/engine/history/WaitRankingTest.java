package dev.holdfast.engine.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Contention;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WaitRankingTest {
    @Test
    void aNameWithManySmallWaitsIsFoundAmongAMillionThatEachWaitLonger() {
        WaitRanking ranking = new WaitRanking(256);
        Random random = new Random(21);

        for (int i = 0; i < 1_000_000; i++) {
            ranking.add("order:" + i, 100 + random.nextInt(100), true);
            if (i > 500_000 && i % 10 == 0) {
                ranking.add("hot", 50, true);
            }
        }

        assertThat(ranking.size()).isLessThanOrEqualTo(256);
        Contention worst = ranking.top(name -> true, 1).get(0);
        assertThat(worst.name()).isEqualTo("hot");
        assertThat(worst.waits()).isBetween(49_000L, 50_000L);
    }
}
