package dev.holdfast.torture;

import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.torture.client.ClientMain;
import dev.holdfast.torture.deployment.ClientNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The conductor's handle on one client: its present JVM, and its way to the servers. */
final class ClientHandle implements AutoCloseable {
    private static final Duration START_LIMIT = Duration.ofMinutes(3);

    final int number;
    final ClientNetwork network;

    private final RunPlan plan;
    private final String fencedDatabase;
    private final Duration lease;
    private int restarts;
    private volatile ChildJvm jvm;

    ClientHandle(int number, ClientNetwork network, RunPlan plan, Duration lease, String fencedDatabase) {
        this.fencedDatabase = fencedDatabase;
        this.number = number;
        this.network = network;
        this.plan = plan;
        this.lease = lease;
        jvm = launch();
    }

    ChildJvm jvm() {
        return jvm;
    }

    void awaitReady() throws InterruptedException {
        try {
            if (!jvm.lines().contains("ready")) {
                jvm.awaitLine("ready", START_LIMIT);
            }
        } catch (AssertionError e) {
            throw new AssertionError("Client " + number + " did not start. See its log in " + plan.directory(), e);
        }
    }

    /** Starts a new JVM in place of one that was killed, and does not wait for it. */
    void restart() {
        restarts++;
        jvm = launch();
    }

    @Override
    public void close() {
        jvm.close();
        network.close();
    }

    private ChildJvm launch() {
        List<Object> arguments = new ArrayList<>(List.of(
                plan.directory(),
                number,
                restarts,
                plan.seed(),
                lease.toMillis(),
                plan.uri(network.uri()),
                fencedDatabase));
        arguments.addAll(plan.workloads());
        return ChildJvm.of(ClientMain.class)
                .jvmOptions("-Xmx64m", "-Xss512k")
                .start(arguments.stream().map(String::valueOf).toArray(String[]::new));
    }
}
