package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.spi.Names;
import dev.holdfast.util.Text;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Finds the names in a tree of buckets, in short steps. */
public final class NameSearch {
    private static final int BUCKETS_PER_STEP = 16;
    /** A bucket, and the last node of it that has been listed, if not all have. */
    private static final Pattern CURSOR = Pattern.compile("[0-9a-f]{2}(?:/[^/]+)?");

    private final AsyncClient client;
    private final String root;
    private final Function<String, Optional<String>> nameInData;

    /** {@code nameInData} reads a name that is too long for a path from its node's data. */
    public NameSearch(AsyncClient client, String root, Function<String, Optional<String>> nameInData) {
        this.client = client;
        this.root = root;
        this.nameInData = nameInData;
    }

    /** Names go in the order of their paths, and the cursor is the last path that has been covered. */
    public CompletableFuture<Names> step(String cursor, int count) {
        if (!cursor.isEmpty() && !CURSOR.matcher(cursor).matches()) {
            return failedFuture(new IllegalArgumentException(
                    "The cursor " + Text.quote(cursor) + " is not from this store. Pass one that a page gave."));
        }
        return client.sync().thenCompose(synced -> client.children(root)).thenCompose(all -> {
            List<String> buckets = all.stream()
                    .filter(bucket -> bucket.matches("[0-9a-f]{2}"))
                    .filter(bucket -> bucket.compareTo(cursor) > 0 || cursor.startsWith(bucket + "/"))
                    .sorted()
                    .toList();
            List<String> step = buckets.subList(0, Math.min(buckets.size(), BUCKETS_PER_STEP));
            String afterStep = step.size() < buckets.size() ? step.get(step.size() - 1) : "";
            return AsyncClient.all(step, this::pathsIn).thenCompose(found -> {
                List<String> paths = found.stream()
                        .flatMap(List::stream)
                        .filter(path -> path.compareTo(cursor) > 0)
                        .sorted()
                        .toList();
                List<String> page = paths.subList(0, Math.min(paths.size(), Math.max(count, 1)));
                String next = page.size() < paths.size() ? page.get(page.size() - 1) : afterStep;
                return AsyncClient.all(page, this::nameAt)
                        .thenApply(names -> new Names(
                                names.stream().flatMap(Optional::stream).toList(), next));
            });
        });
    }

    private CompletableFuture<List<String>> pathsIn(String bucket) {
        return client.children(root + "/" + bucket)
                .thenApply(
                        nodes -> nodes.stream().map(node -> bucket + "/" + node).toList());
    }

    private CompletableFuture<Optional<String>> nameAt(String path) {
        Optional<String> plain = NodePaths.nameOf(NodePaths.leaf(path));
        return plain.isPresent()
                ? completedFuture(plain)
                : client.read(root + "/" + path)
                        .thenApply(node -> node.map(AsyncClient.Node::text).flatMap(nameInData));
    }
}
