package dev.holdfast.engine.admin;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.Admin;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Revoking the lease of a client that does not hear of it. */
class RevocationTest {
    @AutoClose
    private final Simulation world = new Simulation();

    private final Node holder = world.addNode();
    private final Node operator = world.addNode();
    private final Admin admin = operator.client.admin();
    private final Mutex mutex = holder.client.getMutex("x");

    @Test
    void aLostMessageIsSentAgainSoThatTheHolderLetsGoItself() {
        Lease lease = mutex.tryAcquire().orElseThrow();
        holder.deaf = true;

        operator.trips = () -> {
            world.advance(ZERO);
            holder.deaf = Collections.frequency(operator.sent, "recall") < 2;
            return Simulation.Trip.INSTANT;
        };

        assertThat(admin.revoke("x", lease.id(), "why")).isTrue();

        assertThat(lease.isValid()).isFalse();
        assertThat(operator.sent).doesNotContain("revoke");
    }

    @Test
    void theGrantOfASilentHolderIsRemoved() {
        Lease lease = mutex.tryAcquire().orElseThrow();
        holder.deaf = true;

        assertThat(admin.revoke("x", lease.id(), "why")).isTrue();

        assertThat(world.holder("x")).isEmpty();
    }

    @Test
    void aClientThatFellSilentDuringAHandOffKeepsItsNewerLeaseUnlessForced() {
        Lease blocker = operator.client.getMutex("x").tryAcquire().orElseThrow();
        CompletableFuture<Lease> first = mutex.acquireAsync();
        CompletableFuture<Lease> second = mutex.acquireAsync();
        blocker.close();
        world.advance(ZERO);
        first.join().close();
        holder.deaf = true;

        assertThatIllegalStateException()
                .isThrownBy(() -> admin.revoke("x", first.join().id(), "why"))
                .withMessageContaining("a newer lease may hold it");
        assertThat(second.join().isValid()).isTrue();
        assertThat(admin.forceRelease("x", "why")).isOne();
        assertThat(world.holder("x")).isEmpty();
    }
}
