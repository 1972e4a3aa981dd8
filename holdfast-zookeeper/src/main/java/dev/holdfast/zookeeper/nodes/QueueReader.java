package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.SingleFlight;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Reads the queues of locks. Those who ask about one name at the same time share a listing, which may be megabytes
 * long. Answers come in order, so a listing that is still unanswered is as new as anything that this client has heard.
 */
public final class QueueReader {
    private static final int SWEEP_LIMIT = 1000;

    private final AsyncClient client;
    private final SingleFlight<LockQueue> listings = new SingleFlight<>();

    public QueueReader(AsyncClient client) {
        this.client = client;
    }

    /** Leaves out, and deletes, the kept grants whose time is up. */
    CompletableFuture<LockQueue> read(String directory) {
        return list(directory)
                .thenCompose(queue -> queue.entries.stream().anyMatch(QueueEntry::isKept)
                        ? ParentNodes.time(client).thenCompose(now -> dropLapsed(queue, now))
                        : completedFuture(queue));
    }

    /** Reads the names of one bucket, for the kept grants that nobody has come back to. */
    public CompletableFuture<?> sweep() {
        return ParentNodes.anyBucket(client, client.layout.locks())
                .thenCompose(bucket -> bucket.isEmpty()
                        ? completedFuture(List.<LockQueue>of())
                        : client.children(bucket.get())
                                .thenCompose(names -> AsyncClient.all(
                                        names.subList(0, Math.min(names.size(), SWEEP_LIMIT)),
                                        name -> read(bucket.get() + "/" + name))));
    }

    private CompletableFuture<LockQueue> list(String directory) {
        return listings.get(directory, reply -> client.children(directory, names -> parse(directory, names), reply))
                .thenCompose(queue -> queue.entries.stream().anyMatch(QueueEntry::isUnranked)
                        ? rank(directory, queue)
                        : completedFuture(queue));
    }

    /** A client that may only read leaves the deletion to others. */
    private CompletableFuture<LockQueue> dropLapsed(LockQueue queue, long now) {
        Predicate<QueueEntry> hasLapsed = entry -> entry.isKept() && entry.keptUntil() <= now;
        return AsyncClient.all(
                        queue.entries.stream().filter(hasLapsed).toList(),
                        entry -> ParentNodes.remove(client, entry.path(), List.of())
                                .exceptionally(failure -> false))
                .thenApply(removed -> new LockQueue(
                        queue.entries.stream().filter(hasLapsed.negate()).toList(), now));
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
                        ? list(directory)
                        : completedFuture(new LockQueue(
                                found.stream().flatMap(Optional::stream).toList())));
    }

    private CompletableFuture<Optional<QueueEntry>> ranked(QueueEntry entry) {
        return entry.isUnranked()
                ? client.read(entry.path()).thenApply(node -> node.map(found -> entry.rankedBy(found.stat())))
                : completedFuture(Optional.of(entry));
    }
}
