package dev.holdfast.redis.topology;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.testkit.redis.RedisGroup;
import dev.holdfast.testkit.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** The setting of tests that share one group of servers, which is made whole again after each. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class GroupScenario<G extends RedisGroup> {
    static final String NAME = "order:42";

    G group;
    GroupFixture store;
    Clients clients;

    abstract G start();

    @BeforeAll
    void startGroup() {
        group = start();
        store = new GroupFixture(group);
    }

    @BeforeEach
    void watch() {
        clients = new Clients(store);
    }

    @AfterEach
    void leavesNothingBehind() {
        try (Clients closing = clients) {
            group.heal();
        }
    }

    @AfterAll
    void stopGroup() {
        group.close();
    }

    static Lease take(Holdfast client) {
        return take(client, NAME);
    }

    static Lease take(Holdfast client, String name) {
        return resultOf(client.getMutex(name).acquireAsync());
    }

    /** Connects a client that renews often, but whose leases outlast a failover. */
    Holdfast withLongLease() {
        return clients.connect(builder -> builder.leaseTime(ofSeconds(40)).renewalInterval(ofMillis(300)));
    }

    Holdfast with(String parameters, Duration lease) {
        return clients.connect(builder ->
                builder.uri(GroupFixture.with(group.uri(), parameters)).leaseTime(lease));
    }

    /** Waits until the holder's own deadline moves, which only a confirmed renewal does. */
    static void awaitRenewal(Lease lease) {
        AtomicReference<Duration> last = new AtomicReference<>(lease.remaining());
        eventually(() -> {
            Duration now = lease.remaining();
            assertThat(now).isGreaterThan(last.getAndSet(now));
        });
        lease.checkValid();
    }

    /** Waits until the replicas have all that the master has written so far. */
    void awaitReplication() {
        RedisServer master = store.masterOf(NAME);
        long written = Long.parseLong(master.info("master_repl_offset"));
        eventually(() -> assertThat(Long.parseLong(master.info("slave0").replaceAll(".*offset=(\\d+).*", "$1")))
                .isGreaterThanOrEqualTo(written));
    }

    /** Waits until this many clients listen for wake-ups on the other nodes. */
    void awaitListenersAwayFrom(RedisServer left, int count) {
        eventually(() -> assertThat(group.nodes().stream()
                        .filter(node -> node != left)
                        .flatMap(node -> node.strings("PUBSUB", "CHANNELS", "holdfast:client:*").stream()))
                .hasSize(count));
    }

    /** Returns how many scripts a server has been asked to run. */
    static long scriptCalls(RedisServer server) {
        return String.valueOf(server.command("INFO", "commandstats"))
                .lines()
                .filter(line -> line.startsWith("cmdstat_eval"))
                .mapToLong(line -> Long.parseLong(line.replaceAll(".*:calls=(\\d+).*", "$1")))
                .sum();
    }

    /** Returns the ids of the connections whose last command was a script. */
    static List<String> scriptConnections(RedisServer server) {
        return String.valueOf(server.command("CLIENT", "LIST"))
                .lines()
                .filter(line -> line.contains(" cmd=eval"))
                .map(line -> line.substring("id=".length(), line.indexOf(' ')))
                .toList();
    }

    static void fails(String uri, Class<? extends Exception> type, String... words) {
        assertThatThrownBy(() -> Holdfast.connect(uri).close())
                .isInstanceOf(type)
                .hasMessageContainingAll(words);
    }
}
