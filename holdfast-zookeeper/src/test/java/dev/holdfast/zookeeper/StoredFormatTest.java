package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import dev.holdfast.zookeeper.client.NodePaths;
import dev.holdfast.zookeeper.nodes.QueueEntry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is in ZooKeeper, and what it costs. */
class StoredFormatTest extends Scenario {
    private static final Claimant CLAIMANT = new Claimant(new Claimant.Origin("app", "host", 7), "main", null);

    @Test
    void aHolderAndAWaiterAreOneEphemeralNodeEach() throws Exception {
        Lease lease = other.getMutex("a/b c:1").acquire();
        CompletableFuture<Lease> waiter = queueUp(clients.connect().getMutex("a/b c:1"));

        List<String> nodes = zooKeeper.nodes("a/b c:1").stream()
                .sorted(Comparator.comparing(node -> node.substring(node.lastIndexOf(','))))
                .toList();
        assertThat(nodes)
                .hasSize(2)
                .allMatch(node -> node.matches("/holdfast/locks/\\p{XDigit}{2}/a%2Fb\\+c:1/x,\\w+:\\d+,\\d{10}"));
        assertThat(zooKeeper.data(nodes.get(0))).startsWith("1 held - 0 - holdfast|");
        assertThat(zooKeeper.data(nodes.get(1))).startsWith("1 waiting - 0 - holdfast|");
        Stat stat = zooKeeper.observer.exists(nodes.get(0), false);
        assertThat(stat.getEphemeralOwner()).isNotZero();
        assertThat(lease.token()).isEqualTo(stat.getMzxid() * 1024);
        assertThat(zooKeeper.data("/holdfast/format")).isEqualTo("1");

        lease.close();
        resultOf(waiter).close();
    }

    @ParameterizedTest
    @ValueSource(strings = {".", "..", "/", "#", "zookeeper", "\u007f\ufff0"})
    void namesThatZooKeeperForbidsAreHeldAndListed(String odd) throws InterruptedException {
        try (Lease brief = other.getMutex(odd).acquire();
                Lease hashed = other.getMutex(odd.repeat(100) + "x".repeat(100)).acquire()) {
            assertThat(allNames(storeOf(other), 10)).containsExactlyInAnyOrder(brief.name(), hashed.name());
        }
    }

    @Test
    void aListingGoesInSmallStepsAndMissesNothing() {
        List<Lease> leases =
                IntStream.range(0, 400).mapToObj(i -> other.getMutex(name + i).acquireAsync()).toList().stream()
                        .map(Waits::resultOf)
                        .toList();

        assertThat(allNames(storeOf(other), 7))
                .containsExactlyInAnyOrderElementsOf(
                        leases.stream().map(Lease::name).toList());
        assertThat(failureOf(storeOf(other).names("../x", 7))).isInstanceOf(IllegalArgumentException.class);
        leases.forEach(Lease::close);
    }

    @Test
    void eachWaiterWatchesOnlyTheNodeAheadOfIt() {
        Lease held = take(other);
        List<CompletableFuture<Void>> waiters = IntStream.range(0, 4)
                .mapToObj(i -> queueUp(clients.connect().getMutex(name)).thenAccept(Lease::close))
                .toList();

        // A path, and below it the sessions that watch it.
        List<String> report = zooKeeper.ask("wchp");
        List<Integer> watched = IntStream.range(0, report.size())
                .filter(line -> report.get(line).contains(name))
                .boxed()
                .toList();
        assertThat(watched).hasSize(4).allSatisfy(line -> {
            assertThat(report.get(line)).matches(".*,000000000[0-3]");
            assertThat(report.stream().skip(line + 1).takeWhile(session -> session.startsWith("\t")))
                    .hasSize(1);
        });
        held.close();
        waiters.forEach(Waits::resultOf);
    }

    @Test
    void aCycleOnAFreeNameCostsTwoTransactions() {
        take(other).close();
        long first = tokenOfCycle();
        assertThat((tokenOfCycle() - first) / 1024).isEqualTo(2);
    }

    @Test
    void aNodeThatHoldfastDidNotMakeHoldsTheName() throws Exception {
        take(other).close();
        eventually(() -> assertThat(zooKeeper.lockResidue()).isEmpty());
        String directory = ZooKeeperFixture.LAYOUT.lock(name);
        zooKeeper.create(directory, "");
        zooKeeper.create(directory + "/stranger", "2 held");

        CompletableFuture<Lease> waiter = queueUp(other.getMutex(name));
        assertThat(other.getMutex(name).holder().orElseThrow().token()).isEmpty();
        zooKeeper.observer.delete(directory + "/stranger", -1);
        resultOf(waiter).close();
    }

    @Test
    void tokensRiseAfterTheWholeTreeWasDeleted() throws Exception {
        long before = tokenOfCycle();
        eventually(() -> assertThat(zooKeeper.lockResidue()).isEmpty());
        ZKUtil.deleteRecursive(zooKeeper.observer, "/holdfast");

        assertThat(tokenOfCycle()).isGreaterThan(before);
    }

    @Test
    void anotherFormatIsRefused() {
        zooKeeper.create("/future", "");
        zooKeeper.create("/future/format", "2");

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> Holdfast.connect(zooKeeper.uri("", "/future")))
                .withMessageContainingAll("/future", "Upgrade");
    }

    @Test
    void anExpiredMarkIsIgnoredAndSweptAway() {
        ZooKeeperStore store = storeOf(clients.connect(builder -> builder.uri(zooKeeper.uri("", "/marks"))));
        String node = new NodePaths("/marks").mark(name);
        assertThat(resultOf(store.acquire(new Request(name, "c:1", 30_000, CLAIMANT, Share.EXCLUSIVE, false))))
                .isInstanceOf(Answer.Granted.class);

        assertThat(resultOf(store.setMark(name, "c:1", new Mark(5, "", 60_000), true)))
                .isTrue();
        resultOf(store.expiry.sweepMarks());
        assertThat(resultOf(store.mark(name)).map(Mark::value)).hasValue(5L);
        assertThat(resultOf(store.setMark(name, "c:1", new Mark(3, "", 50), true)))
                .isTrue();
        assertThat(zooKeeper.data(node)).isEqualTo("1,5,50");

        eventually(() -> assertThat(resultOf(store.mark(name))).isEmpty());
        resultOf(store.expiry.sweepMarks());
        assertThat(zooKeeper.children(NodePaths.parent(node))).isEmpty();
    }

    @Test
    void aSessionTakesNoMoreNodesThanItsEndCanName() {
        String deep = "/" + "p".repeat(30_000);
        Holdfast client = clients.connect(builder -> builder.uri(zooKeeper.uri("", deep)));
        List<Lease> leases = new ArrayList<>();

        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> IntStream.range(0, 34)
                        .forEach(i -> leases.add(
                                client.getMutex(name + i).tryAcquire().orElseThrow())))
                .withMessageContaining("several clients");
        assertThat(leases).hasSize(30).allSatisfy(Lease::close);
        take(client).close();
    }

    @Test
    void orderSurvivesTheEndOfTheSequenceNumbers(@TempDir Path directory) throws Exception {
        ZooKeeperServer server = new ZooKeeperServer(directory.toFile(), directory.toFile(), 2000);
        ServerCnxnFactory port =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        port.startup(server);
        try (Holdfast client = Holdfast.connect(ZooKeeperEnsemble.uriOf(port.getLocalPort()))) {
            Lease held = take(client);
            String node = ZooKeeperFixture.LAYOUT.lock(name);
            server.getZKDatabase().getNode(node).stat.setCversion(Integer.MAX_VALUE - 1);
            Mutex fair = client.getMutex(name, LockOptions.defaults().withFairness(true));
            List<CompletableFuture<Lease>> waiters = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                waiters.add(fair.acquireAsync());
                eventually(() -> assertThat(server.getZKDatabase().getChildren(node, null, null))
                        .hasSize(waiters.size() + 1));
            }
            assertThat(server.getZKDatabase().getChildren(node, null, null))
                    .filteredOn(child -> QueueEntry.at(node + "/" + child).isUnranked())
                    .hasSize(5);

            for (int i = 0; i < waiters.size(); i++) {
                assertThat(waiters.subList(i, waiters.size())).noneMatch(CompletableFuture::isDone);
                held.close();
                held = resultOf(waiters.get(i));
            }
            held.close();
        } finally {
            port.shutdown();
        }
    }

    private long tokenOfCycle() {
        try (Lease lease = take(other)) {
            return lease.token();
        }
    }

    private static List<String> allNames(InspectableStore store, int step) {
        List<String> names = new ArrayList<>();
        String cursor = "";
        do {
            Names page = resultOf(store.names(cursor, step));
            assertThat(page.names()).hasSizeLessThanOrEqualTo(step);
            names.addAll(page.names());
            cursor = page.cursor();
        } while (!cursor.isEmpty());
        return names;
    }

    @Test
    void aKeptGrantIsAPermanentNodeThatAnyClientSweeps() {
        String uri = zooKeeper.uri("", "/apps/kept");
        String directory = new NodePaths("/apps/kept").lock(name);
        try (Holdfast leaving = Holdfast.connect(uri)) {
            Lease lease = take(leaving);
            lease.closeAfter(Duration.ofMillis(500));

            String node = zooKeeper.children(directory).get(0);
            assertThat(NodePaths.leaf(node)).matches("x,\\p{XDigit}+:\\d+_until_\\d{13},front");
            assertThat(zooKeeper.data(node)).matches("1 held " + lease.token() + " 0 \\d{13} holdfast\\|.*");
        }

        assertThat(resultOf(storeOf(other).neighbours())).contains("/apps/kept").doesNotContain("/holdfast");
        try (Holdfast later = Holdfast.connect(uri)) {
            eventually(() -> {
                resultOf(storeOf(later).send(session -> session.requests.sweepKept()));
                assertThat(zooKeeper.children(directory)).isEmpty();
            });
        }
    }
}
