package dev.holdfast.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Text;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;

/** Makes and removes the nodes that hold other nodes. */
final class Tree {

    private Tree() {}

    /** Checks the stored format, and makes the permanent nodes if they are missing. */
    static CompletableFuture<Boolean> prepare(Calls calls) {
        Layout layout = calls.layout;
        return calls.read(layout.format()).thenCompose(format -> {
            if (format.isEmpty()) {
                return make(calls, layout.root(), Calls.EMPTY)
                        .thenCompose(root -> Calls.all(
                                List.of(layout.locks(), layout.marks(), layout.notices(), layout.mail()),
                                path -> make(calls, path, Calls.EMPTY)))
                        .thenCompose(made -> make(calls, layout.format(), Layout.FORMAT.getBytes(UTF_8)))
                        .thenCompose(made -> prepare(calls));
            }
            if (!format.get().text().equals(Layout.FORMAT)) {
                throw new ConfigurationException("the locks under " + Text.quote(layout.root()) + " are not in format "
                        + Layout.FORMAT + ". Upgrade Holdfast, or use another path.");
            }
            return completedFuture(true);
        });
    }

    /** Makes the missing parent of a node: a bucket on its first use, or more if someone has deleted the tree. */
    static CompletableFuture<Boolean> makeParent(Calls calls, String path) {
        return prepare(calls).thenCompose(prepared -> make(calls, Layout.parent(path), Calls.EMPTY));
    }

    /**
     * Deletes a request's node together with the other operations, and then its name's node if that is now empty.
     * ZooKeeper would reap that too, but only once a minute.
     */
    static CompletableFuture<Boolean> remove(Calls calls, String path, List<Op> others) {
        CompletableFuture<Calls.Written> removed = calls.write(
                Stream.concat(Stream.of(Op.delete(path, -1)), others.stream()).toArray(Op[]::new));
        String directory = Layout.parent(path);
        CompletableFuture<Boolean> tidied = calls.children(directory)
                .thenCompose(left -> left.isEmpty()
                        ? calls.write(Op.delete(directory, -1)).thenApply(Calls.Written::ok)
                        : completedFuture(false))
                .exceptionally(leftToTheServer -> false);
        return removed.thenCombine(tidied, (written, ignored) -> written.ok());
    }

    /** Like {@link #remove}, in one transaction if the node is its name's only one. */
    static CompletableFuture<Boolean> removeLast(Calls calls, String path) {
        return calls.write(Op.delete(path, -1), Op.delete(Layout.parent(path), -1))
                .thenCompose(written -> written.ok() ? completedFuture(true) : remove(calls, path, List.of()));
    }

    /** Reads the time off the leader's clock, or off this machine's if the client may not write. */
    static CompletableFuture<Long> time(Calls calls) {
        String path = calls.layout.mail() + "/@time";
        return calls.write(calls.create(path, Calls.EMPTY, CreateMode.CONTAINER), Op.delete(path, -1))
                .thenApply(written -> written.ok() ? written.stat(0).getCtime() : System.currentTimeMillis())
                .exceptionallyCompose(failure -> Failures.unwrap(failure) instanceof ConfigurationException
                        ? completedFuture(System.currentTimeMillis())
                        : failedFuture(failure));
    }

    /** Looks first, because a parent that this client may not write to refuses even a node that exists. */
    private static CompletableFuture<Boolean> make(Calls calls, String path, byte[] data) {
        return calls.exists(path)
                .thenCompose(exists -> exists
                        ? completedFuture(true)
                        : calls.write(calls.create(path, data, CreateMode.PERSISTENT))
                                .thenCompose(written -> written.code() == Code.NONODE
                                        ? make(calls, Layout.parent(path), Calls.EMPTY)
                                                .thenCompose(parent -> make(calls, path, data))
                                        : completedFuture(true)));
    }
}
