package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.spi.Names;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.util.Text;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.Op;

/** Reads and ends the grants of any client. */
public final class LockAdmin {
    private static final int BUCKETS_PER_STEP = 16;
    /** A bucket, and the last node of it that has been listed, if not all have. */
    private static final Pattern CURSOR = Pattern.compile("[0-9a-f]{2}(?:/[^/]+)?");

    private final AsyncClient client;
    private final QueueReader queues;

    public LockAdmin(AsyncClient client, QueueReader queues) {
        this.queues = queues;
        this.client = client;
    }

    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return queueOf(name).thenCompose(queue -> {
            // A writer still holds behind the readers that have joined it.
            int mayHold = Math.min(queue.admitted + 1, queue.entries.size());
            int end = (int) Math.min(queue.entries.size(), (long) mayHold + places);
            // One more than asked for, in case the first has been admitted but has not taken the lock.
            int fromFront = (int) Math.min(mayHold, (long) holders + places + 1);
            List<QueueEntry> wanted = Stream.concat(
                            queue.entries.subList(0, fromFront).stream(),
                            queue.entries.subList(Math.max(fromFront, Math.min(queue.admitted, end)), end).stream())
                    .toList();
            return AsyncClient.all(wanted, this::occupant)
                    .thenApply(found -> new Occupancy(
                            found.stream()
                                    .flatMap(one -> one.holders().stream())
                                    .limit(holders)
                                    .toList(),
                            found.stream()
                                    .flatMap(one -> one.queue().stream())
                                    .limit(places)
                                    .toList()));
        });
    }

    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return withNode(
                name,
                id,
                (path, held) -> ParentNodes.remove(
                                client,
                                path,
                                held ? RevocationMessages.revoked(client, name, id, 0, reason) : List.of())
                        .thenApply(removed -> removed && held));
    }

    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return withNode(name, id, (path, held) -> {
            if (!held) {
                return completedFuture(false);
            }
            List<Op> operations = new ArrayList<>(RevocationMessages.revoked(client, name, id, token, reason));
            operations.add(Op.check(path, -1));
            return client.write(operations.toArray(Op[]::new)).thenApply(AsyncClient.Written::ok);
        });
    }

    /** Names go in the order of their paths, and the cursor is the last path that has been covered. */
    public CompletableFuture<Names> names(String cursor, int count) {
        if (!cursor.isEmpty() && !CURSOR.matcher(cursor).matches()) {
            return failedFuture(new IllegalArgumentException(
                    "The cursor " + Text.quote(cursor) + " is not from this store. Pass one that a page gave."));
        }
        return client.sync()
                .thenCompose(synced -> client.children(client.layout.locks()))
                .thenCompose(all -> {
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
        return client.children(client.layout.locks() + "/" + bucket)
                .thenApply(
                        nodes -> nodes.stream().map(node -> bucket + "/" + node).toList());
    }

    private CompletableFuture<Optional<String>> nameAt(String path) {
        Optional<String> plain = NodePaths.nameOf(NodePaths.leaf(path));
        return plain.isPresent()
                ? completedFuture(plain)
                : client.read(client.layout.locks() + "/" + path).thenApply(node -> node.map(AsyncClient.Node::text));
    }

    private CompletableFuture<LockQueue> queueOf(String name) {
        return client.sync().thenCompose(synced -> queues.read(client.layout.lock(name)));
    }

    /** Gives an action the path of a request's node, and whether it holds. Without such a node, the result is false. */
    private CompletableFuture<Boolean> withNode(
            String name, String id, BiFunction<String, Boolean, CompletableFuture<Boolean>> action) {
        return queueOf(name)
                .thenCompose(queue -> queue.entries.stream()
                        .filter(entry -> !id.isEmpty() && entry.id().equals(id))
                        .findFirst()
                        .map(entry -> occupant(entry)
                                .thenCompose(found -> action.apply(
                                        entry.path(), !found.holders().isEmpty())))
                        .orElse(completedFuture(false)));
    }

    private CompletableFuture<Occupancy> occupant(QueueEntry entry) {
        return client.read(entry.path())
                .thenApply(node -> new Occupancy(
                        node.flatMap(data -> RequestData.holder(entry, data)).stream()
                                .toList(),
                        node.flatMap(data -> RequestData.place(entry, data)).stream()
                                .toList()));
    }
}
