package dev.holdfast.engine.recipes;

import static dev.holdfast.Job.Outcome.ALREADY_DONE;
import static dev.holdfast.Job.Outcome.RAN;
import static dev.holdfast.Job.Outcome.RUNNING_ELSEWHERE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Job.Outcome;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import dev.holdfast.memory.store.Simulation.Trip;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Outages and crashes around the record of a success, on a clock that moves only when told. */
class OnceTimingTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();
    private final CompletableFuture<Boolean> work = new CompletableFuture<>();

    @Test
    void aSuccessIsRecordedAfterAnOutageAndNoDuplicateRunsMeanwhile() {
        CompletableFuture<Outcome> call = start(a, work);
        a.trips = () -> Trip.LOST;
        work.complete(true);

        world.advance(ofSeconds(12));
        assertThat(call).isNotDone();
        assertThat(start(b, work)).isCompletedWithValue(RUNNING_ELSEWHERE);

        a.trips = () -> Trip.INSTANT;
        world.advance(ofSeconds(4));
        assertThat(call).isCompletedWithValue(RAN);
        assertThat(start(b, work)).isCompletedWithValue(ALREADY_DONE);
    }

    @Test
    void aRunnerThatIsCutOffForGoodIsToldAndARetryRuns() {
        CompletableFuture<Outcome> call = start(a, work);
        a.trips = () -> Trip.LOST;
        work.complete(true);

        world.advance(ofSeconds(31));

        assertThatThrownBy(() -> call.getNow(null)).hasCauseInstanceOf(LeaseLostException.class);
        assertThat(start(b, work)).isCompletedWithValue(RAN);
    }

    @Test
    void aStoreThatTakesNoRecordIsNotMistakenForOneThatHasIt() {
        CompletableFuture<Outcome> call = start(a, work);
        a.trips = () -> a.sent.get(a.sent.size() - 1).equals("setMark") ? Trip.LOST : Trip.INSTANT;
        work.complete(true);

        world.advance(ofSeconds(35));

        assertThatThrownBy(() -> call.getNow(null))
                .cause()
                .isInstanceOf(StoreUnavailableException.class)
                .hasMessageContaining("has run, but is not remembered");
        assertThat(world.holder("x")).isEmpty();
    }

    @Test
    void aRememberedKeyCostsTheClientNothingAndGoesAfterADay() {
        assertThat(start(a, completedFuture(true))).isCompletedWithValue(RAN);

        assertThat(a.sent).containsExactly("acquire", "mark", "setMark", "release");
        assertThat(world.namesInStore()).isZero();
        assertThat(world.timersSet()).as("the store's own, for the record").isOne();
        world.advance(ofHours(24));
        assertThat(world.timersSet()).isZero();
    }

    private CompletableFuture<Outcome> start(Node node, CompletableFuture<Boolean> task) {
        CompletableFuture<Outcome> call = node.client.getOnce("x").runAsync(lease -> task);
        world.advance(Duration.ZERO);
        return call;
    }
}
