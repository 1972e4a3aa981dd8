package dev.holdfast.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;

/** The clients' notices: one ephemeral node each, which readers pass over once it is stale. */
final class Notices {
    /** Well below the size at which a server would drop the connection. */
    private static final int MAX_BYTES = 512 * 1024;

    private final Calls calls;

    Notices(Calls calls) {
        this.calls = calls;
    }

    CompletableFuture<Boolean> post(String clientId, String notice) {
        String path = calls.layout.notices() + "/" + Layout.encode(clientId);
        byte[] data = notice.getBytes(UTF_8);
        if (data.length > MAX_BYTES) {
            return failedFuture(new ConfigurationException("a notice is too large for ZooKeeper."));
        }
        if (notice.isEmpty()) {
            return calls.write(Op.delete(path, -1)).thenApply(written -> true);
        }
        return calls.write(Op.setData(path, data, -1))
                .thenCompose(written -> written.ok()
                        ? completedFuture(written)
                        : calls.write(calls.create(path, data, CreateMode.EPHEMERAL)))
                .thenApply(Calls.Written::ok);
    }

    CompletableFuture<Map<String, String>> read() {
        String directory = calls.layout.notices();
        return Tree.time(calls)
                .thenCompose(now -> calls.children(directory)
                        .thenCompose(clients -> Calls.all(clients, client -> calls.read(directory + "/" + client))
                                .thenApply(nodes -> {
                                    Map<String, String> notices = new HashMap<>();
                                    for (int i = 0; i < clients.size(); i++) {
                                        String client = Layout.decode(clients.get(i));
                                        nodes.get(i)
                                                .filter(node ->
                                                        now - node.stat().getMtime() < Store.NOTICE_MILLIS)
                                                .ifPresent(node -> notices.put(client, node.text()));
                                    }
                                    return notices;
                                })));
    }
}
