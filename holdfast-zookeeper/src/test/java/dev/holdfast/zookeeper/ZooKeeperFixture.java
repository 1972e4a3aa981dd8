package dev.holdfast.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.FourLetterWordMain;

/** One ZooKeeper in this JVM for all tests, as they see it from behind the clients' backs. */
public final class ZooKeeperFixture implements StoreFixture {
    static final NodePaths LAYOUT = new NodePaths("/holdfast");
    static final ZooKeeperFixture SHARED = call(ZooKeeperFixture::new);

    public final ZooKeeper observer;

    private final TestingServer server;

    private ZooKeeperFixture() throws Exception {
        // Nothing here outlives a crash of the machine, so the disk need not be waited for.
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.4lw.commands.whitelist", "*");
        Map<String, Object> settings = Map.of("clientPortAddress", "127.0.0.1", "maxSessionTimeout", "60000");
        server = new TestingServer(new InstanceSpec(null, -1, -1, -1, true, -1, 500, 1000, settings), true);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> call(() -> {
                    server.close();
                    return true;
                })));
        observer = new ZooKeeper(server.getConnectString(), 60_000, event -> {});
        observer.exists("/", false);
    }

    public static <T> T call(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    int port() {
        return server.getPort();
    }

    /** Returns the URI of a path of its own. */
    public String uri(String credentials, String pathAndQuery) {
        return "zookeeper://" + credentials + server.getConnectString() + pathAndQuery;
    }

    /** Returns the paths of a node's children, sorted. */
    List<String> children(String path) {
        return call(() -> {
            try {
                return observer.getChildren(path, false).stream()
                        .map(child -> path + "/" + child)
                        .sorted()
                        .toList();
            } catch (KeeperException.NoNodeException e) {
                return List.of();
            }
        });
    }

    List<String> nodes(String name) {
        return children(LAYOUT.lock(name));
    }

    String data(String path) {
        return call(() -> new String(observer.getData(path, false, null), UTF_8));
    }

    public void create(String path, String data) {
        call(() -> observer.create(path, data.getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
    }

    List<String> ask(String fourLetters) {
        return call(() -> FourLetterWordMain.send4LetterWord("127.0.0.1", port(), fourLetters))
                .lines()
                .toList();
    }

    /** Returns how many requests the server has had, from all clients. */
    long requestsReceived() {
        String label = "Received: ";
        return ask("srvr").stream()
                .filter(line -> line.startsWith(label))
                .mapToLong(line -> Long.parseLong(line.substring(label.length())))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String uri() {
        return uri("", "");
    }

    @Override
    public boolean keepsBySession() {
        return true;
    }

    @Override
    public void delete(String name) {
        List<Op> holders = nodes(name).stream()
                .filter(node -> !data(node).startsWith("1 waiting"))
                .map(node -> Op.delete(node, -1))
                .toList();
        assertThat(holders).as("holders to delete").isNotEmpty();
        call(() -> observer.multi(holders));
        reap(name);
    }

    /** Does at once what the server does within a minute for a name whose last node went without a release. */
    void reap(String name) {
        call(() -> {
            try {
                observer.delete(LAYOUT.lock(name), -1);
                return true;
            } catch (KeeperException.NotEmptyException | KeeperException.NoNodeException e) {
                return false;
            }
        });
    }

    @Override
    public List<String> lockResidue() {
        List<String> buckets = children(LAYOUT.locks());
        boolean onlyBuckets =
                buckets.isEmpty() || call(() -> observer.getAllChildrenNumber(LAYOUT.locks())) == buckets.size();
        Stream<String> names =
                onlyBuckets ? Stream.of() : buckets.stream().flatMap(bucket -> children(bucket).stream());
        return Stream.concat(names, children(LAYOUT.mail()).stream()).toList();
    }

    /** Notices, and the connection of every session but the observer's. */
    @Override
    public List<String> clientResidue() {
        String own = "sid=0x" + Long.toHexString(observer.getSessionId());
        return Stream.concat(
                        children(LAYOUT.notices()).stream(),
                        ask("cons").stream().filter(line -> line.contains("sid=") && !line.contains(own)))
                .toList();
    }
}
