package dev.holdfast.memory.store;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.memory.store.Simulation.Node;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a lease that the application can no longer reach. */
class DroppedLeaseTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node a = world.addNode();
    private final Node b = world.addNode();
    private final PrintStream realLog = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    }

    @AfterEach
    void restoreLog() {
        System.setErr(realLog);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGrantThatComesAfterItsFutureWasDroppedIsReleased(boolean several) {
        Leasable lock = several ? a.client.getMultiLock("x", "y") : a.client.getMutex("x");
        Lease first = b.client.getMutex("x").tryAcquire().orElseThrow();
        assertThatThrownBy(() -> lock.acquireAsync().get(1, TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
        first.close();

        collectUntil(() -> world.table.size() == 0);

        assertThat(warnings()).singleElement().asString().contains("\"x\"", "released");
    }

    @Test
    void aLeaseThatWasTakenStaysHeldWithOneWarning() throws Exception {
        a.client.getMutex("blocking").acquire();
        assertThat(a.client.getMultiLock("several", "more").tryAcquire().isPresent())
                .isTrue();
        a.client.getMutex("get").acquireAsync().get();
        a.client.getMutex("join").acquireAsync().join();
        a.client.getMutex("derived").acquireAsync().thenApply(lease -> lease).get(10, TimeUnit.SECONDS);
        a.client.getMutex("used").acquireAsync().thenApply(Lease::token).join();
        List<String> names = List.of("blocking", "several", "get", "join", "derived", "used");

        collectUntil(() -> warnings().size() >= names.size());
        world.advance(ofSeconds(100));

        assertThat(names).allMatch(name -> world.table.holder(name).isPresent());
        assertThat(names)
                .allSatisfy(name -> assertThat(warnings())
                        .filteredOn(line -> line.contains('"' + name + '"'))
                        .hasSize(1));
    }

    @Test
    void aLeaseThatCanStillBeTakenOrIsMeantToBeDroppedStaysHeld() {
        CompletableFuture<Lease> kept = a.client.getMutex("kept").acquireAsync();
        drop(a.client.getMutex("owned").ownedBy("order 7").acquireAsync());
        drop(a.client
                .getMutex("fixed", LockOptions.defaults().withFixedLease(Duration.ofDays(300)))
                .acquireAsync());
        drop(a.client.getMutex("running").callAsync(Duration.ZERO, lease -> new CompletableFuture<Void>()));
        drop(a.client.getMutex("dropped").acquireAsync());

        collectUntil(() -> world.table.holder("dropped").isEmpty());
        world.advance(ofSeconds(100));

        assertThat(List.of("kept", "owned", "fixed", "running"))
                .allMatch(name -> world.table.holder(name).isPresent());
        assertThat(warnings()).noneMatch(line -> line.contains("\"kept\"") || line.contains("\"owned\""));
        assertThat(kept.join().isValid()).isTrue();
    }

    /** A local variable might keep it reachable. */
    private static void drop(CompletableFuture<?> future) {
        assertThat(future.isCancelled()).isFalse();
    }

    private void collectUntil(BooleanSupplier condition) {
        await().atMost(ofSeconds(20)).pollInSameThread().until(() -> {
            System.gc();
            world.advance(ofSeconds(10));
            return condition.getAsBoolean();
        });
    }

    private List<String> warnings() {
        return log.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.contains("WARN"))
                .toList();
    }
}
