package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.redis.process.ModernJdk;
import dev.holdfast.redis.process.VirtualWaitersProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class VirtualThreadTest extends Scenario {

    @Test
    void tenThousandVirtualThreadsWaitAsOneClientAndEachGetsItsTurn() throws InterruptedException {
        Path jdk = ModernJdk.findOrSkip();
        Lease held = take(direct);
        // With one carrier, a waiter that pinned it would stop all the others.
        try (ChildJvm child = ChildJvm.of(VirtualWaitersProcess.class)
                .javaHome(jdk)
                .jvmOptions("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .start(proxy.uri(), NAME)) {
            String platformThreads = child.awaitLine("parked on ").substring("parked on ".length());
            assertThat(Integer.parseInt(platformThreads)).as("platform threads").isLessThan(30);
            assertThat(queuedClients()).isOne();
            eventually(() -> assertThat(proxy.openConnections()).isEqualTo(2));

            held.close();
            assertThat(child.awaitLine("visits")).as(child::transcript).isEqualTo("visits 10000");
            assertThat(child.awaitExit(WAIT_LIMIT)).isZero();
        }
    }
}
