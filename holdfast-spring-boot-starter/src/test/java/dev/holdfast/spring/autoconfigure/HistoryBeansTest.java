package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.contract.support.Waits.eventually;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.holdfast.History;
import dev.holdfast.Hold;
import dev.holdfast.HoldListener;
import dev.holdfast.Holdfast;
import dev.holdfast.memory.MemoryControl;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class HistoryBeansTest {
    @Test
    void aListenerBeanHearsOfTheStartUpEvenIfItDependsOnTheClientAndAnotherThrows() {
        HoldListener broken = hold -> {
            throw new IllegalStateException("expected by the test");
        };
        for (ApplicationContextRunner runner : List.of(
                Runners.inMemory(),
                Runners.forOwnClient().withBean(Holdfast.class, () -> Holdfast.connect("memory:own")))) {
            runner.withBean("broken", HoldListener.class, () -> broken)
                    .withBean(Audit.class)
                    .run(context -> eventually(() -> assertThat(context.getBean(Audit.class).heard)
                            .extracting(Hold::name, Hold::state)
                            .containsExactly(
                                    tuple("start-up", Hold.State.HELD), tuple("start-up", Hold.State.RELEASED))));
        }
    }

    @Test
    void thePropertiesTurnItOnAndTheEndpointReadsIt() {
        Runners.inMemory()
                .withPropertyValues(
                        "holdfast.history=2h",
                        "holdfast.history-size=4MB",
                        "management.endpoints.web.exposure.include=holdfast")
                .run(context -> {
                    Holdfast holdfast = context.getBean(Holdfast.class);
                    holdfast.getMutex("a*").acquire().close();
                    holdfast.getMutex("ab").acquire().close();
                    HoldfastEndpoint endpoint = context.getBean(HoldfastEndpoint.class);

                    History history = holdfast.admin().history("*", ofHours(1), 1);
                    assertThat(history.keptSince()).contains(history.readAt().minus(ofHours(2)));
                    assertThat(endpoint.view("history", "a*", null, "1h", null, null))
                            .extractingByKey("holds", LIST)
                            .singleElement(MAP)
                            .containsEntry("name", "a*")
                            .containsEntry("state", "released");
                    assertThat(endpoint.view("history", null, "a*", null, "2020-01-01T00:00Z", null))
                            .containsEntry("holds", List.of());
                    assertThat(endpoint.view("contention", null, null, null, null, null))
                            .containsEntry("source", "history");
                });
    }

    @Test
    void contentionFallsBackOnThisInstanceWhenTheHistoryCannotBeRead() {
        try (Holdfast holdfast = Holdfast.connect("memory:unreadable-history?history=1h")) {
            HistoryViews views = new HistoryViews(holdfast);
            views.rankWaitsOf(holdfast);
            MemoryControl.of(holdfast).holdElsewhere("hot");
            assertThat(holdfast.getMutex("hot").tryAcquire()).isEmpty();
            MemoryControl.of(holdfast).setReachable(false);

            assertThat(views.contention("*", null, 10))
                    .containsEntry("source", "instance")
                    .containsKey("historyError")
                    .extractingByKey("mostWaiting", LIST)
                    .singleElement(MAP)
                    .containsEntry("name", "hot");
        }
    }

    @Test
    void aSizeAloneLeavesItOffAndABadTimeIsRefused() {
        Runners.inMemory()
                .withPropertyValues("holdfast.history=0", "holdfast.history-size=4MB")
                .run(context -> assertThat(context).hasNotFailed());
        Runners.assertRefused(Runners.inMemory().withPropertyValues("holdfast.history=5s"), "1m to 365d");
        Runners.inMemory()
                .withPropertyValues("holdfast.long-hold-warning=1ms")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("holdfast.long-hold-warning"));
    }

    static final class Audit implements HoldListener {
        final List<Hold> heard = new CopyOnWriteArrayList<>();

        Audit(Holdfast holdfast) {
            holdfast.getMutex("start-up").tryAcquire().orElseThrow().close();
        }

        @Override
        public void onHold(Hold hold) {
            heard.add(hold);
        }
    }
}
