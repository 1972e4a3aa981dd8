package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;

/** Makes and removes the nodes that hold other nodes. */
public final class ParentNodes {

    private ParentNodes() {}

    /** Checks the stored format, and makes the permanent nodes if they are missing. */
    public static CompletableFuture<Boolean> prepare(AsyncClient client) {
        NodePaths layout = client.layout;
        return client.read(layout.format()).thenCompose(format -> {
            if (format.isEmpty()) {
                return make(client, layout.root(), AsyncClient.EMPTY)
                        .thenCompose(root -> AsyncClient.all(
                                List.of(layout.locks(), layout.marks(), layout.notices(), layout.mail()),
                                path -> make(client, path, AsyncClient.EMPTY)))
                        .thenCompose(made -> make(client, layout.format(), NodePaths.FORMAT.getBytes(UTF_8)))
                        .thenCompose(made -> prepare(client));
            }
            if (!format.get().text().equals(NodePaths.FORMAT)) {
                throw new ConfigurationException("the locks under " + Text.quote(layout.root()) + " are not in format "
                        + NodePaths.FORMAT + ". Upgrade Holdfast, or use another path.");
            }
            return completedFuture(true);
        });
    }

    /** Makes the missing parent of a node: a bucket on its first use, or more if someone has deleted the tree. */
    public static CompletableFuture<Boolean> makeParent(AsyncClient client, String path) {
        return prepare(client).thenCompose(prepared -> make(client, NodePaths.parent(path), AsyncClient.EMPTY));
    }

    /**
     * Deletes a request's node together with the other operations, and then its name's node if that is now empty.
     * ZooKeeper would reap that too, but only once a minute.
     */
    static CompletableFuture<Boolean> remove(AsyncClient client, String path, List<Op> others) {
        CompletableFuture<AsyncClient.Written> removed = client.write(
                Stream.concat(Stream.of(Op.delete(path, -1)), others.stream()).toArray(Op[]::new));
        String directory = NodePaths.parent(path);
        CompletableFuture<Boolean> tidied = client.read(directory)
                .thenCompose(parent -> parent.isPresent() && parent.get().stat().getNumChildren() == 0
                        ? client.write(Op.delete(directory, -1)).thenApply(AsyncClient.Written::ok)
                        : completedFuture(false))
                .exceptionally(leftToTheServer -> false);
        return removed.thenCombine(tidied, (written, ignored) -> written.ok());
    }

    /** Like {@link #remove}, in one transaction if the node is its name's only one. */
    static CompletableFuture<Boolean> removeLast(AsyncClient client, String path) {
        return client.write(Op.delete(path, -1), Op.delete(NodePaths.parent(path), -1))
                .thenCompose(written -> written.ok() ? completedFuture(true) : remove(client, path, List.of()));
    }

    /** Picks the bucket to sweep, at random so that clients share the work. */
    static CompletableFuture<Optional<String>> anyBucket(AsyncClient client, String root) {
        return client.children(root)
                .thenApply(buckets -> buckets.isEmpty()
                        ? Optional.empty()
                        : Optional.of(root + "/"
                                + buckets.get(ThreadLocalRandom.current().nextInt(buckets.size()))));
    }

    /** Reads the time off the leader's clock, or off this machine's if the client may not write. */
    static CompletableFuture<Long> time(AsyncClient client) {
        String path = client.layout.mail() + "/@time";
        return client.write(client.create(path, AsyncClient.EMPTY, CreateMode.CONTAINER), Op.delete(path, -1))
                .thenApply(written -> written.ok() ? written.stat(0).getCtime() : System.currentTimeMillis())
                .exceptionallyCompose(failure -> Futures.unwrap(failure) instanceof ConfigurationException
                        ? completedFuture(System.currentTimeMillis())
                        : failedFuture(failure));
    }

    /** Looks first, because a parent that this client may not write to refuses even a node that exists. */
    private static CompletableFuture<Boolean> make(AsyncClient client, String path, byte[] data) {
        return client.exists(path)
                .thenCompose(exists -> exists
                        ? completedFuture(true)
                        : client.write(client.create(path, data, CreateMode.PERSISTENT))
                                .thenCompose(written -> written.code() == Code.NONODE
                                        ? make(client, NodePaths.parent(path), AsyncClient.EMPTY)
                                                .thenCompose(parent -> make(client, path, data))
                                        : completedFuture(true)));
    }
}
