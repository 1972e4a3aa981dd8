package dev.holdfast.zookeeper.nodes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.spi.Store;
import dev.holdfast.zookeeper.client.AsyncClient;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;

/** Which of a session's waiters watch which nodes. A node has one watch, however many of them it blocks. */
final class BlockerWatches implements Watcher {
    private final AsyncClient client;
    private final Store.Listener listener;
    private final Map<String, Set<LockRequest>> byPath = new HashMap<>();
    private final Map<LockRequest, Set<String>> byRequest = new HashMap<>();

    BlockerWatches(AsyncClient client, Store.Listener listener) {
        this.client = client;
        this.listener = listener;
    }

    /** Has the request woken when any of these nodes changes or goes, and tells how it found them. */
    CompletableFuture<List<Seen>> watch(LockRequest request, List<QueueEntry> blockers) {
        return AsyncClient.all(
                        blockers,
                        blocker -> add(request, blocker.path()) ? arm(blocker) : completedFuture(Seen.AS_BEFORE))
                .whenComplete((seen, failure) -> {
                    if (failure != null || seen.contains(Seen.GONE)) {
                        forget(request);
                    }
                });
    }

    synchronized void forget(LockRequest request) {
        for (String path : Objects.requireNonNullElse(byRequest.remove(request), Set.<String>of())) {
            byPath.computeIfPresent(
                    path, (same, requests) -> requests.remove(request) && requests.isEmpty() ? null : requests);
        }
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() != EventType.None) {
            take(event.getPath()).forEach(request -> listener.wake(request.name, request.id));
        }
    }

    private CompletableFuture<Seen> arm(QueueEntry blocker) {
        return client.read(blocker.path(), this)
                .thenApply(node -> node.map(found ->
                                RequestData.holder(blocker, found, 0).isPresent() ? Seen.HOLDING : Seen.WAITING)
                        .orElse(Seen.GONE));
    }

    private synchronized boolean add(LockRequest request, String path) {
        byRequest.computeIfAbsent(request, absent -> new HashSet<>()).add(path);
        return byPath.computeIfAbsent(path, absent -> new HashSet<>()).add(request);
    }

    private synchronized Set<LockRequest> take(String path) {
        Set<LockRequest> requests = Objects.requireNonNullElse(byPath.remove(path), Set.of());
        requests.forEach(request -> requireNonNull(byRequest.get(request)).remove(path));
        return requests;
    }

    enum Seen {
        WAITING,
        HOLDING,
        GONE,
        AS_BEFORE
    }
}
