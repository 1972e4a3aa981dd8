package dev.holdfast.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.memory.store.Simulation;
import dev.holdfast.schedules.RandomSchedule.Path;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the random schedules with an error thrown at every call that the engine makes. Every promise must still hold,
 * every call must end, and nothing may be left.
 */
class InjectedErrorTest {
    private static final ClassLoader LOADER = new InstrumentingLoader();

    static IntStream seeds() {
        Integer only = Integer.getInteger("holdfast.seed");
        return only != null ? IntStream.of(only) : IntStream.range(0, Integer.getInteger("holdfast.seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyPromiseHolds(int seed) throws ReflectiveOperationException {
        ((IntConsumer) LOADER.loadClass(Schedule.class.getName())
                        .getConstructor()
                        .newInstance())
                .accept(seed);
    }

    private interface Stopper extends AutoCloseable {
        @Override
        void close();
    }

    /** One run, in the instrumented copy of the classes. */
    public static final class Schedule implements IntConsumer {
        @Override
        public void accept(int seed) {
            try (Simulation world = new Simulation();
                    Stopper stopper = InjectedErrors::stop) {
                RandomSchedule schedule = new RandomSchedule(world, seed);
                InjectedErrors.start(seed);
                schedule.run(2500);
                schedule.finish();
                InjectedErrors.stop();

                assertThat(schedule.taken).contains(Path.GRANT, Path.JOB_RAN, Path.ELECTED);
                if (System.getProperty("holdfast.errorsIn") == null) {
                    assertThat(InjectedErrors.placesFailed()).isGreaterThan(150);
                }
                schedule.assertNextTickRuns();
                schedule.assertNothingIsLeft();
            } catch (AssertionError broken) {
                InjectedErrors.explain(broken);
                throw broken;
            }
        }
    }
}
