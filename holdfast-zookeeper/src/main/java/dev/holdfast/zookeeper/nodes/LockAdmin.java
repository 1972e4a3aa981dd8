package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.spi.Occupancy;
import dev.holdfast.zookeeper.client.AsyncClient;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.zookeeper.Op;

/** Reads and ends the grants of any client. */
public final class LockAdmin {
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
            return AsyncClient.all(wanted, entry -> occupant(entry, queue))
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
                        .map(entry -> occupant(entry, queue)
                                .thenCompose(found -> action.apply(
                                        entry.path(), !found.holders().isEmpty())))
                        .orElse(completedFuture(false)));
    }

    private CompletableFuture<Occupancy> occupant(QueueEntry entry, LockQueue queue) {
        return client.read(entry.path())
                .thenApply(node -> new Occupancy(
                        node.flatMap(data -> RequestData.holder(entry, data, queue.now)).stream()
                                .toList(),
                        node.flatMap(data -> RequestData.place(entry, data)).stream()
                                .toList()));
    }
}
