package dev.holdfast.engine.acquire;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.memory.store.Simulation.Node;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** However many calls an application makes, its renewals go first. */
class OverloadTest {
    @AutoClose
    private final Simulation world = new Simulation();

    @Test
    void aRenewalDoesNotQueueBehindTheTimersOfWaiters() {
        Node a = world.addNode(new ClientBuilder().leaseTime(ofSeconds(5)));
        Node b = world.addNode();
        Lease lease = a.client.getMutex("held").tryAcquire().orElseThrow();
        List<Object> others = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            others.add(b.client.getMutex("busy" + i).tryAcquire().orElseThrow());
            others.add(a.client.getMutex("busy" + i).acquireAsync());
        }
        a.sent.clear();

        // The timer thread has fallen behind: every waiter's repeat was due before the renewal.
        world.pause(ofSeconds(2));

        assertThat(a.sent).hasSizeGreaterThan(1000);
        assertThat(a.sent.indexOf("renew")).isBetween(0, 10);
        assertThat(lease.isValid()).isTrue();
        assertThat(others).hasSize(2000);
    }
}
