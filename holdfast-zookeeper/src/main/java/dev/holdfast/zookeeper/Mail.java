package dev.holdfast.zookeeper;

import dev.holdfast.spi.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;

/**
 * Tells a client that one of its leases has been revoked. The message is the name of a node that one transaction
 * creates and deletes, so the client's watch carries all of it, and nothing is left to clear away.
 */
final class Mail implements Watcher {
    private static final int MAX_REASON = 1024;

    private final Calls calls;
    private final String box;
    private final Store.Listener listener;

    Mail(Calls calls, String clientId, Store.Listener listener) {
        this.calls = calls;
        this.box = boxOf(calls, clientId);
        this.listener = listener;
    }

    /** Returns the operations that send a message to the client of a grant. */
    static List<Op> revoked(Calls calls, String name, String id, long token, String reason) {
        String box = boxOf(calls, id.split(":", -1)[0]);
        String brief = reason.codePointCount(0, reason.length()) > MAX_REASON
                ? reason.substring(0, reason.offsetByCodePoints(0, MAX_REASON))
                : reason;
        String message = box + "/" + Layout.join("revoked", name, id, token, brief);
        return List.of(
                calls.create(box, Calls.EMPTY, CreateMode.PERSISTENT),
                calls.create(message, Calls.EMPTY, CreateMode.PERSISTENT),
                Op.delete(message, -1),
                Op.delete(box, -1));
    }

    CompletableFuture<Boolean> listen() {
        return calls.watchTree(box, this);
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() != EventType.NodeCreated) {
            return;
        }
        List<String> fields = Layout.split(Layout.leaf(event.getPath()));
        if (fields.size() >= 5
                && fields.get(0).equals("revoked")
                && fields.get(3).matches("\\d{1,19}")) {
            listener.revoked(fields.get(1), fields.get(2), Long.parseUnsignedLong(fields.get(3)), fields.get(4));
        }
    }

    private static String boxOf(Calls calls, String clientId) {
        return calls.layout.mail() + "/to-" + Layout.encode(clientId);
    }
}
