package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;

/** The clients' notices: one ephemeral node each, which readers pass over once it is stale. */
public final class WaitNotices {
    /** How long a notice outlives its last posting. */
    private static final long NOTICE_MILLIS = 3000;

    /** Well below the size at which a server would drop the connection. */
    private static final int MAX_BYTES = 512 * 1024;

    private final AsyncClient client;

    public WaitNotices(AsyncClient client) {
        this.client = client;
    }

    public CompletableFuture<Boolean> post(String clientId, String notice) {
        String path = client.layout.notices() + "/" + NodePaths.encode(clientId);
        byte[] data = notice.getBytes(UTF_8);
        if (data.length > MAX_BYTES) {
            return failedFuture(new ConfigurationException("a notice is too large for ZooKeeper."));
        }
        if (notice.isEmpty()) {
            return client.write(Op.delete(path, -1)).thenApply(written -> true);
        }
        return client.write(Op.setData(path, data, -1))
                .thenCompose(written -> written.ok()
                        ? completedFuture(written)
                        : client.write(client.create(path, data, CreateMode.EPHEMERAL)))
                .thenApply(AsyncClient.Written::ok);
    }

    public CompletableFuture<Map<String, String>> read() {
        String directory = client.layout.notices();
        return ParentNodes.time(client)
                .thenCompose(now -> client.children(directory)
                        .thenCompose(clients -> AsyncClient.all(clients, id -> client.read(directory + "/" + id))
                                .thenApply(nodes -> {
                                    Map<String, String> notices = new HashMap<>();
                                    for (int i = 0; i < clients.size(); i++) {
                                        String clientId = NodePaths.decode(clients.get(i));
                                        nodes.get(i)
                                                .filter(node ->
                                                        now - node.stat().getMtime() < NOTICE_MILLIS)
                                                .ifPresent(node -> notices.put(clientId, node.text()));
                                    }
                                    return notices;
                                })));
    }
}
