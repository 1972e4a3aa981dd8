package dev.holdfast.schedules;

import static java.time.Duration.ofSeconds;

import dev.holdfast.memory.store.Simulation;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dholdfast.seeds=1000} runs more schedules. */
class PartitionScheduleTest {
    private static final ClassLoader LOADER = new InstrumentingLoader();

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("holdfast.seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void eachChangeEndsInBalanceInTimeWithTheFewestMoves(int seed) {
        try (Simulation world = new Simulation()) {
            PartitionCallers callers = callers(world, seed);
            for (int change = 0; change < 8; change++) {
                callers.changeOne();
            }
            callers.assertNothingIsLeftOnceAllHaveLeft();
        }
    }

    @Test
    void soDoesItWithManyPartitions() {
        try (Simulation world = new Simulation()) {
            PartitionCallers callers = new PartitionCallers(world, new Random(1), 300);
            for (int change = 0; change < 4; change++) {
                callers.changeOne();
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void membersConvergeAfterChurnOverBadLinksAndErrorsOfTheJvm(int seed) throws ReflectiveOperationException {
        ((IntConsumer) LOADER.loadClass(Churn.class.getName()).getConstructor().newInstance()).accept(seed);
    }

    private static PartitionCallers callers(Simulation world, int seed) {
        Random random = new Random(seed * 7919L);
        return new PartitionCallers(world, random, 1 + random.nextInt(seed % 2 == 0 ? 4 : 24));
    }

    /** One run, in the instrumented copy of the classes. */
    public static final class Churn implements IntConsumer {
        @Override
        public void accept(int seed) {
            try (Simulation world = new Simulation()) {
                PartitionCallers callers = callers(world, seed);
                try {
                    InjectedErrors.start(seed);
                    callers.churn(20);
                } finally {
                    InjectedErrors.stop();
                }
                callers.advance(ofSeconds(40));
                callers.assertBalanced();
                callers.assertNothingIsLeftOnceAllHaveLeft();
            } catch (AssertionError broken) {
                InjectedErrors.explain(broken);
                throw broken;
            }
        }
    }
}
