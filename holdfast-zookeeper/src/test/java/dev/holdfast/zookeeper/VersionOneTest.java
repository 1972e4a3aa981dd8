package dev.holdfast.zookeeper;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.testkit.format.VersionOne.HOLDER;
import static dev.holdfast.testkit.format.VersionOne.SHOP;
import static dev.holdfast.zookeeper.ZooKeeperFixture.call;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.VersionOneContract;
import dev.holdfast.zookeeper.client.NodePaths;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;

/** The fixtures of format 1, and what this release makes of the changes that a later one is allowed. */
class VersionOneTest extends VersionOneContract {
    private static final List<List<String>> NODES =
            FrozenFile.read(VersionOneTest.class, "format-1/nodes.txt", 0x839957fdL);
    private static final List<List<String>> MAIL =
            FrozenFile.read(VersionOneTest.class, "format-1/mail.txt", 0x5e844ec9L);
    private static final String ODD_REASON = "100% stuck|\nü";
    private static final ZooKeeperFixture zooKeeper = ZooKeeperFixture.SHARED;

    private final NodePaths layout = new NodePaths("/" + new StoreUri(uri).path());
    private final String root = layout.root() + "/";

    VersionOneTest() {
        super(
                new ZooKeeperStoreProvider(),
                zooKeeper.uri("", "/" + UUID.randomUUID() + "?timeout=30s"),
                4_398_046_522_371L);
    }

    @Override
    protected void load() {
        call(() -> {
            ZKUtil.deleteRecursive(zooKeeper.observer, layout.root());
            zooKeeper.create(layout.root(), "");
            return zooKeeper.observer.multi(NODES.stream()
                    .map(node -> create(node.get(1), node.get(2), CreateMode.valueOf(node.get(0))))
                    .toList());
        });
    }

    @Override
    protected void freshenNotice() {
        String notice = root + "notices/" + HOLDER;
        write(notice, zooKeeper.data(notice));
    }

    @Override
    protected void assertFormOfFixture() {
        List<String> paths = call(() -> ZKUtil.listSubTreeBFS(zooKeeper.observer, layout.root()));
        Stream<List<String>> found = paths.stream()
                .skip(1)
                .map(path -> List.of(
                        stat(path).getEphemeralOwner() == 0 ? "PERSISTENT" : "EPHEMERAL",
                        path.substring(root.length()),
                        zooKeeper.data(path)));
        assertThat(masked(found)).containsExactlyInAnyOrderElementsOf(masked(NODES.stream()));
    }

    @Test
    void aDashStandsForTheTokenAndTheTimeOfTheWrite() {
        load();
        Stat stat = stat(zooKeeper.children(layout.lock("exclusive")).get(0));

        Holder.Entry entry = holders("exclusive").get(0);

        assertThat(entry.token()).isEqualTo(stat.getMzxid() * 1024);
        assertThat(entry.since()).isEqualTo(Instant.ofEpochMilli(stat.getMtime()));
    }

    @Test
    void mailIsUnderstoodWithFurtherFieldsAndUnknownMailIsDropped() {
        open(uri, HOLDER);
        String box = MAIL.get(0).get(0);

        send(box, box + "/yield,a," + HOLDER + ":1,0,now");
        MAIL.forEach(mail -> send(mail.get(0), mail.get(1)));
        send(box, box + "/revoked,a," + HOLDER + ":1,0,why,more");

        eventually(() -> assertThat(heard)
                .containsExactly(
                        "revoked a{b}c " + HOLDER + ":12 77 " + ODD_REASON,
                        "revoked a{b}c " + HOLDER + ":12 0 by hand",
                        "revoked a " + HOLDER + ":1 0 why"));
    }

    @Test
    void mailIsStillWrittenInTheSameForm() throws Exception {
        load();
        List<String> created = new CopyOnWriteArrayList<>();
        Watcher watcher = event -> {
            if (event.getType() == Watcher.Event.EventType.NodeCreated) {
                created.add(event.getPath().substring(root.length()));
            }
        };
        zooKeeper.observer.addWatch(layout.mail(), watcher, AddWatchMode.PERSISTENT_RECURSIVE);

        resultOf(store.recall("a{b}c", HOLDER + ":12", 77, ODD_REASON));
        resultOf(store.revoke("a{b}c", HOLDER + ":12", "by hand"));

        eventually(() -> assertThat(created)
                .isEqualTo(MAIL.stream().flatMap(List::stream).toList()));
        zooKeeper.observer.removeWatches(layout.mail(), watcher, Watcher.WatcherType.Any, false);
    }

    @Test
    void aLaterShareFitsBesideNothingAndALaterRecordKeepsItsShare() {
        load();
        write(zooKeeper.children(layout.lock("readers")).get(0), "2 any");
        assertThat(admits("readers", Share.EXCLUSIVE)).isFalse();
        assertThat(admits("readers", Share.READ)).isTrue();

        zooKeeper.create(layout.lock("readers") + "/r2,new:1,0000000009", "2 any");
        zooKeeper.create(layout.lock("permits") + "/p1%2F5%21,new:2,0000000009", "2 any");

        assertThat(admits("readers", Share.READ)).isFalse();
        assertThat(admits("permits", Share.parse("p1/5"))).isFalse();
    }

    @Test
    void aMarkThatCannotBeReadStopsItsJobAndStays() {
        resultOf(store.acquire(new Request("job", "now:0", 30_000, SHOP, Share.EXCLUSIVE, false)));
        resultOf(store.setMark("job", "now:0", new Mark(5, "", 600_000), true));
        write(layout.mark("job"), "1,7,600000,more");
        assertThat(resultOf(store.mark("job")).map(Mark::value)).hasValue(7L);

        write(layout.mark("job"), "2,7,0");

        assertThat(failureOf(store.mark("job"))).isInstanceOf(ConfigurationException.class);
        assertThat(failureOf(store.setMark("job", "now:0", new Mark(9, "", 1000), true)))
                .hasMessageContaining("Upgrade");
        resultOf(((ZooKeeperStore) store.connected().orElseThrow()).expiry.sweepMarks());
        assertThat(zooKeeper.data(layout.mark("job"))).isEqualTo("2,7,0");
    }

    /** A client cannot tell a container from a permanent node. A grant that was handed on has the time of the test. */
    private static List<String> masked(Stream<List<String>> nodes) {
        return nodes.map(words -> String.join(" ", words)
                        .replaceFirst("^CONTAINER", "PERSISTENT")
                        .replaceFirst("(held \\d+ 0) \\d{13} ", "$1 <ms> "))
                .toList();
    }

    private void send(String box, String message) {
        call(() -> zooKeeper.observer.multi(List.of(
                create(box, "", CreateMode.PERSISTENT),
                create(message, "", CreateMode.PERSISTENT),
                Op.delete(root + message, -1),
                Op.delete(root + box, -1))));
    }

    private Op create(String path, String data, CreateMode mode) {
        return Op.create(root + path, data.getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, mode);
    }

    private static void write(String path, String data) {
        call(() -> zooKeeper.observer.setData(path, data.getBytes(UTF_8), -1));
    }

    private static Stat stat(String path) {
        return call(() -> zooKeeper.observer.exists(path, false));
    }
}
