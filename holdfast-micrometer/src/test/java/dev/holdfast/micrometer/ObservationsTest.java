package dev.holdfast.micrometer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.memory.MemoryControl;
import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ObservationsTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final ObservationRegistry observations = ObservationRegistry.create();
    private final BlockingQueue<Observation.Context> stopped = new LinkedBlockingQueue<>();
    private final Holdfast holdfast = Holdfast.connect("memory:observations?clock=manual");
    private final MemoryControl control = MemoryControl.of(holdfast);

    @BeforeEach
    void attach() {
        onStop(stopped::add);
        observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
        HoldfastMetrics.of(meters).withObservations(observations).attachTo(holdfast);
    }

    @AfterEach
    void close() {
        holdfast.close();
    }

    @Test
    void aWaitIsAChildOfTheCallersObservation() throws Exception {
        Observation request = Observation.start("request", observations);
        try (Observation.Scope scope = request.openScope();
                Lease lease = holdfast.getMutex("order:42").acquire()) {
            assertThat(observations.getCurrentObservation()).isSameAs(request);
            assertThat(meters.get("holdfast.held").gauge().value()).isEqualTo(1);
        }

        Observation.Context wait = stopped.poll(30, SECONDS);
        assertThat(wait.getParentObservation()).isSameAs(request);
        assertThat(wait.getContextualName()).isEqualTo("acquire order");
        assertThat(wait.getLowCardinalityKeyValues())
                .containsExactly(
                        KeyValue.of("group", "order"),
                        KeyValue.of("mode", "exclusive"),
                        KeyValue.of("outcome", "granted"));
        assertThat(wait.getHighCardinalityKeyValues()).containsExactly(KeyValue.of("holdfast.name", "order:42"));
        assertThat(meters.getMeters())
                .noneMatch(meter -> meter.getId().toString().contains("42"));
    }

    @Test
    void anAsynchronousWaitKeepsItsParentAndLeavesNoScopeOpen() throws Exception {
        Lease first = holdfast.getMutex("a").acquire();
        assertThat(stopped.poll(30, SECONDS).getParentObservation()).isNull();
        Observation request = Observation.start("request", observations);
        CompletableFuture<Lease> call;
        try (Observation.Scope scope = request.openScope()) {
            call = holdfast.getMutex("a").acquireAsync();
        }
        assertThat(observations.getCurrentObservation()).isNull();
        assertThat(stopped).isEmpty();

        try (Observation.Scope scope = Observation.start("other", observations).openScope()) {
            first.close();
        }

        call.get(30, SECONDS).close();
        assertThat(stopped.poll(30, SECONDS).getParentObservation()).isSameAs(request);
    }

    @Test
    void anOutageIsAnErrorButBusyIsNot() throws Exception {
        control.holdElsewhere("a");
        CompletableFuture<Lease> busy = holdfast.getMutex("a").acquireAsync(Duration.ofSeconds(1));
        control.advance(Duration.ofSeconds(3));
        assertThat(stopped.poll(30, SECONDS).getError()).isNull();

        control.setReachable(false);
        CompletableFuture<Lease> failed = holdfast.getMutex("b").acquireAsync(Duration.ofSeconds(1));
        control.advance(Duration.ofSeconds(3));
        control.setReachable(true);

        assertThat(stopped.poll(30, SECONDS).getError()).isInstanceOf(StoreUnavailableException.class);
        assertThat(CompletableFuture.allOf(busy, failed)).failsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aHandlerThatThrowsFailsNoCall() throws Exception {
        onStop(context -> {
            throw new IllegalStateException("broken");
        });

        try (Lease lease = holdfast.getMutex("a").acquire()) {
            assertThat(lease.isValid()).isTrue();
            assertThat(meters.get("holdfast.waiting").gauge().value()).isZero();
        }
    }

    private void onStop(Consumer<Observation.Context> action) {
        observations.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public void onStop(Observation.Context context) {
                action.accept(context);
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }
        });
    }
}
