package dev.holdfast.zookeeper.nodes;

import dev.holdfast.spi.Store;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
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
public final class RevocationMessages implements Watcher {
    private static final int MAX_REASON = 1024;

    private final AsyncClient client;
    private final String box;
    private final Store.Listener listener;

    public RevocationMessages(AsyncClient client, String clientId, Store.Listener listener) {
        this.client = client;
        this.box = boxOf(client, clientId);
        this.listener = listener;
    }

    /** Returns the operations that send a message to the client of a grant. */
    static List<Op> revoked(AsyncClient client, String name, String id, long token, String reason) {
        String box = boxOf(client, id.split(":", -1)[0]);
        String brief = reason.codePointCount(0, reason.length()) > MAX_REASON
                ? reason.substring(0, reason.offsetByCodePoints(0, MAX_REASON))
                : reason;
        String message = box + "/" + NodePaths.join("revoked", name, id, token, brief);
        return List.of(
                client.create(box, AsyncClient.EMPTY, CreateMode.PERSISTENT),
                client.create(message, AsyncClient.EMPTY, CreateMode.PERSISTENT),
                Op.delete(message, -1),
                Op.delete(box, -1));
    }

    public CompletableFuture<Boolean> listen() {
        return client.watchTree(box, this);
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() != EventType.NodeCreated) {
            return;
        }
        List<String> fields = NodePaths.split(NodePaths.leaf(event.getPath()));
        if (fields.size() >= 5
                && fields.get(0).equals("revoked")
                && fields.get(3).matches("\\d{1,19}")) {
            listener.revoked(fields.get(1), fields.get(2), Long.parseUnsignedLong(fields.get(3)), fields.get(4));
        }
    }

    private static String boxOf(AsyncClient client, String clientId) {
        return client.layout.mail() + "/to-" + NodePaths.encode(clientId);
    }
}
