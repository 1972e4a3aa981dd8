package dev.holdfast.zookeeper.nodes;

import dev.holdfast.zookeeper.client.AsyncClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Has the quorum confirm the session, and then checks that a holder's node is still there. Renewals that share the write
 * share the read too. A read for each would delay the heartbeats, which shortens every lease and so brings more renewals.
 */
final class RenewalChecks {
    /** With the limit on a session's paths, this keeps a request under ZooKeeper's 1 MB. */
    private static final int MAX_PATHS = 1000;

    private final AsyncClient client;
    private @Nullable Batch latest;

    RenewalChecks(AsyncClient client) {
        this.client = client;
    }

    CompletableFuture<Boolean> isStillThere(String path) {
        return join(client.confirm(), path).existing.thenApply(existing -> existing.contains(path));
    }

    private synchronized Batch join(CompletableFuture<?> write, String path) {
        Batch batch = latest;
        // The read leaves once the write is done, and takes the paths under this lock.
        if (batch != null && batch.write == write && !write.isDone() && batch.paths.size() < MAX_PATHS) {
            batch.paths.add(path);
            return batch;
        }
        List<String> paths = new ArrayList<>(List.of(path));
        latest = new Batch(write, paths, write.thenCompose(confirmed -> client.existing(copyOf(paths))));
        return latest;
    }

    private synchronized List<String> copyOf(List<String> paths) {
        return List.copyOf(paths);
    }

    private record Batch(CompletableFuture<?> write, List<String> paths, CompletableFuture<Set<String>> existing) {}
}
