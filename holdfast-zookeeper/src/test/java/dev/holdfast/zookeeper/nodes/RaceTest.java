package dev.holdfast.zookeeper.nodes;

import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.spi.Mark;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.TimerThread;
import dev.holdfast.zookeeper.Scenario;
import dev.holdfast.zookeeper.ZooKeeperFixture;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.SessionDeadline;
import dev.holdfast.zookeeper.client.ZooKeeperSettings;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What other clients can do to a queue or a mark while this one looks at it. */
class RaceTest extends Scenario {
    private final String root = "/" + UUID.randomUUID();
    private final ZooKeeperSettings settings =
            new ZooKeeperSettings(new StoreUri(zooKeeper.uri("", root)), SESSION.multipliedBy(10));
    private final Interposer handle = ZooKeeperFixture.call(() -> new Interposer(settings));
    private final AsyncClient calls = callsOn(handle);

    @BeforeEach
    void makeRoot() {
        zooKeeper.create(root, "");
    }

    @AfterEach
    void disconnect() throws InterruptedException {
        handle.close();
    }

    @Test
    void aDowngradeDuringTheReadingOfUnrankedNodesIsNotMissed() {
        String writer = root + "/x,a:1,2147483647";
        String waiter = root + "/x,b:1,2147483647";
        String reader = root + "/r,a:2,front";
        zooKeeper.create(writer, "");
        zooKeeper.create(waiter, "");
        handle.beforeRead = once(() -> {
            zooKeeper.create(reader, "");
            return zooKeeper.observer.multi(List.of(Op.delete(writer, -1)));
        });

        LockQueue queue = resultOf(new QueueReader(calls).read(root));
        assertThat(queue.entries).map(QueueEntry::path).containsExactly(reader, waiter);
        assertThat(queue.admitted).isOne();
    }

    @Test
    void onlyTheFirstOfASemaphoreSetsItsSize() {
        LockQueue queue = new LockQueue(Stream.of("x,a:1,0", "p1%2F3,b:1,1", "p1%2F5,c:1,2", "p1%2F3,d:1,3")
                .map(node -> QueueEntry.at(root + "/" + node))
                .toList());

        assertThat(queue.disagreementWith(Share.parse("p1/3"))).isEmpty();
        assertThat(queue.disagreementWith(Share.parse("p1/5"))).hasValue(Share.parse("p1/3"));
        assertThat(queue.blockersOf(3)).map(QueueEntry::id).containsExactly("c:1");
    }

    @Test
    void aListingOfMoreThanAMegabyteKeepsTheConnection() {
        IntStream.range(0, 30).forEach(i -> zooKeeper.create(root + "/" + i + "n".repeat(50_000), ""));

        assertThat(resultOf(calls.children(root)).size()).isEqualTo(30);
    }

    @Test
    void aStalledSweepSparesAMarkThatWasSweptAndMadeAgain() {
        String mark = settings.layout.mark(name);
        resultOf(ParentNodes.makeParent(calls, mark));
        zooKeeper.create(mark, "1,5,0");
        handle.beforeDeletionOfMark = once(() -> {
            resultOf(new JobMarks(callsOn(zooKeeper.observer)).sweep());
            zooKeeper.create(mark, "1,6,600000");
            return true;
        });

        resultOf(new JobMarks(calls).sweep());
        assertThat(resultOf(new JobMarks(calls).read(name)).map(Mark::value)).hasValue(6L);
    }

    private AsyncClient callsOn(ZooKeeper connection) {
        return new AsyncClient(connection, settings, new SessionDeadline(), new TimerThread());
    }

    private static Runnable once(Callable<?> action) {
        AtomicBoolean done = new AtomicBoolean();
        return () -> {
            if (!done.getAndSet(true)) {
                ZooKeeperFixture.call(action);
            }
        };
    }

    /** A real connection that lets a test act just before a request leaves. */
    @SuppressWarnings("try") // ZooKeeper's close() throws InterruptedException.
    private static final class Interposer extends ZooKeeper {
        volatile Runnable beforeRead = () -> {};
        volatile Runnable beforeDeletionOfMark = () -> {};

        Interposer(ZooKeeperSettings settings) throws IOException {
            super(settings.hosts, settings.sessionMillis, event -> {}, settings.clientConfig());
        }

        @Override
        public void getData(String path, Watcher watcher, AsyncCallback.DataCallback callback, Object context) {
            beforeRead.run();
            super.getData(path, watcher, callback, context);
        }

        @Override
        public void multi(Iterable<Op> operations, AsyncCallback.MultiCallback callback, Object context) {
            for (Op operation : operations) {
                if (operation instanceof Op.Delete && operation.getPath().contains("/marks/")) {
                    beforeDeletionOfMark.run();
                }
            }
            super.multi(operations, callback, context);
        }
    }
}
