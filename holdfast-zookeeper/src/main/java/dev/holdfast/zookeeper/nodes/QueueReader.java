package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.SingleFlight;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Reads the queues of locks. Those who ask about one name at the same time share a listing, which may be megabytes
 * long. Answers come in order, so a listing that is still unanswered is as new as anything that this client has heard.
 */
public final class QueueReader {
    private final AsyncClient client;
    private final SingleFlight<LockQueue> listings = new SingleFlight<>();

    public QueueReader(AsyncClient client) {
        this.client = client;
    }

    CompletableFuture<LockQueue> read(String directory) {
        return listings.get(directory, reply -> client.children(directory, names -> parse(directory, names), reply))
                .thenCompose(queue -> queue.entries.stream().anyMatch(QueueEntry::isUnranked)
                        ? rank(directory, queue)
                        : completedFuture(queue));
    }

    private static LockQueue parse(String directory, List<String> names) {
        return new LockQueue(names.stream()
                .map(name -> QueueEntry.at(directory + "/" + name))
                .toList());
    }

    private CompletableFuture<LockQueue> rank(String directory, LockQueue listed) {
        return AsyncClient.all(listed.entries, this::ranked)
                // A node that has gone since the listing may have left a reader in front, which the listing lacks.
                .thenCompose(found -> found.stream().anyMatch(Optional::isEmpty)
                        ? read(directory)
                        : completedFuture(new LockQueue(
                                found.stream().flatMap(Optional::stream).toList())));
    }

    private CompletableFuture<Optional<QueueEntry>> ranked(QueueEntry entry) {
        return entry.isUnranked()
                ? client.read(entry.path()).thenApply(node -> node.map(found -> entry.rankedBy(found.stat())))
                : completedFuture(Optional.of(entry));
    }
}
