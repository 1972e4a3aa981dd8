package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.testkit.process.ChildJvm;
import dev.holdfast.util.TimerThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A JVM of its own looks names up in a file, which leads to this test's servers on loopback. */
class HostNameTest {
    private static final String FIRST = "127.0.0.1";
    private static final String SECOND = "127.0.0.2";

    @TempDir
    Path directory;

    @BeforeEach
    void needsTwoLoopbackAddresses() {
        try {
            new ServerSocket(0, 1, InetAddress.getByName(SECOND)).close();
        } catch (IOException e) {
            abort("This system has only one loopback address");
        }
    }

    @Test
    void theClientFollowsItsNameToAnotherEnsembleWhileTheOldOneRunsOn() throws Exception {
        point(FIRST);
        try (TestingServer old = server(FIRST, -1);
                TestingServer fresh = server(SECOND, old.getPort());
                ChildJvm child = start(Holder.class, "zookeeper://ensemble.test:" + old.getPort())) {
            child.awaitLine("held");

            point(SECOND);

            child.awaitLine("lost", WAIT_LIMIT);
            child.awaitLine("held", WAIT_LIMIT);
            try (Holdfast newcomer = Holdfast.connect("zookeeper://" + SECOND + ":" + fresh.getPort())) {
                assertThat(newcomer.getLock("x").tryLock()).isFalse();
            }
        }
    }

    @Test
    void theAddressesOfOneNameAreTriedInTurn() throws Exception {
        point(FIRST, SECOND);
        try (ChildJvm child = start(Rotation.class, "ensemble.test:2181")) {
            assertThat(child.awaitLine("tried ")).isIn("tried " + "12".repeat(10), "tried " + "21".repeat(10));
        }
    }

    private static TestingServer server(String address, int port) throws Exception {
        Map<String, Object> settings = Map.of("clientPortAddress", address);
        return new TestingServer(new InstanceSpec(null, port, -1, -1, true, -1, 500, 1000, settings, address), true);
    }

    private ChildJvm start(Class<?> main, String argument) {
        return ChildJvm.of(main)
                .jvmOptions("-Djdk.net.hosts.file=" + directory.resolve("hosts"), "-Dsun.net.inetaddr.ttl=0")
                .start(argument);
    }

    private void point(String... addresses) throws IOException {
        Path next = Files.write(
                directory.resolve("next"),
                Arrays.stream(addresses)
                        .map(address -> address + " ensemble.test")
                        .toList());
        Files.move(next, directory.resolve("hosts"), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Takes a lock again whenever it is lost. */
    static final class Holder {
        public static void main(String[] arguments) throws Exception {
            Holdfast holdfast =
                    Holdfast.builder().uri(arguments[0]).leaseTime(ofSeconds(4)).build();
            while (true) {
                CompletableFuture<Reason> loss =
                        Scenario.lossOf(holdfast.getMutex("x").acquire());
                System.out.println("held");
                System.out.println("lost " + loss.get());
            }
        }
    }

    /** Prints the last digit of each address that it is given. */
    static final class Rotation {
        public static void main(String[] arguments) {
            ServerAddresses servers = new ServerAddresses(arguments[0], new TimerThread());
            StringBuilder tried = new StringBuilder("tried ");
            for (int i = 0; i < 20; i++) {
                tried.append(servers.next(0).getAddress().getAddress()[3]);
            }
            System.out.println(tried);
        }
    }
}
