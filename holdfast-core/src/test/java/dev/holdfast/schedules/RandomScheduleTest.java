package dev.holdfast.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.memory.store.Simulation;
import dev.holdfast.schedules.RandomSchedule.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dholdfast.seeds=1000} runs more schedules, and {@code -Dholdfast.seed=7} only that one. */
class RandomScheduleTest {
    private static final int SEEDS = 25;
    private static final List<Set<Path>> pathsBySeed = new ArrayList<>();

    @AutoClose
    private final Simulation world = new Simulation();

    static IntStream seeds() {
        Integer only = Integer.getInteger("holdfast.seed");
        return only != null ? IntStream.of(only) : IntStream.range(0, Integer.getInteger("holdfast.seeds", SEEDS));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyPromiseHolds(int seed) {
        RandomSchedule schedule = new RandomSchedule(world, seed);

        schedule.run(1500);
        schedule.finish();
        pathsBySeed.add(Set.copyOf(schedule.taken));

        assertThat(schedule.taken).contains(Path.GRANT);
        schedule.assertNextTickRuns();
        schedule.assertNothingIsLeft();
    }

    @AfterAll
    static void everyPathWasTaken() {
        if (pathsBySeed.size() >= SEEDS) {
            for (Path path : Path.values()) {
                assertThat(pathsBySeed).as("schedules that took %s", path).anyMatch(taken -> taken.contains(path));
            }
        }
    }
}
