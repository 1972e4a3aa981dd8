package dev.holdfast.engine.partitions;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The arithmetic of quotas, for seeded sequences of joins and leaves, of which several may come at once. */
class RosterTest {

    @Test
    void quotasCoverEveryPartitionEvenlyAndMoveTheFewest() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int count = 1 + random.nextInt(random.nextBoolean() ? 12 : PartitionsView.MAX_COUNT);
            List<Integer> owned = new ArrayList<>();
            for (int step = 0; step < 40; step++) {
                for (int leaves = random.nextInt(3); leaves > 0 && !owned.isEmpty(); leaves--) {
                    owned.remove(random.nextInt(owned.size()));
                }
                for (int joins = Math.max(random.nextInt(4), 1 - owned.size()); joins > 0; joins--) {
                    owned.add(0);
                }
                int members = owned.size();
                List<Integer> quotas = IntStream.range(0, members)
                        .mapToObj(rank -> Roster.quota(count, members, rank))
                        .toList();

                assertThat(quotas.stream().mapToInt(quota -> quota).sum()).isEqualTo(count);
                assertThat(quotas).allMatch(quota -> quota == count / members || quota == count / members + 1);
                assertThat(staying(owned, quotas)).as("seed %d", seed).isEqualTo(mostThatCanStay(owned, count));
                owned = new ArrayList<>(quotas);
            }
        }
    }

    private static int staying(List<Integer> owned, List<Integer> quotas) {
        return IntStream.range(0, owned.size())
                .map(rank -> Math.min(owned.get(rank), quotas.get(rank)))
                .sum();
    }

    /** Each member keeps up to the even share, and any that has more can keep one of the remainder too. */
    private static int mostThatCanStay(List<Integer> owned, int count) {
        int even = count / owned.size();
        int withinShare = owned.stream().mapToInt(had -> Math.min(had, even)).sum();
        long withMore = owned.stream().filter(had -> had > even).count();
        return withinShare + (int) Math.min(withMore, count % owned.size());
    }
}
