package dev.holdfast.engine.deadlock;

import dev.holdfast.LockMode;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Place;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Who waits for whom among the threads that hold locks, by one reading of the notices. */
public final class WaitGraph {
    private static final int PLACES = 1000;

    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, List<Edge>> holdersOf = new HashMap<>();
    private final Map<String, CompletableFuture<Occupancy>> queues = new HashMap<>();

    private WaitGraph(List<WaitNotice> notices) {
        for (WaitNotice notice : notices) {
            for (WaitNotice.Wait wait : notice.waits()) {
                Node node = new Node(nodes.size(), notice, wait);
                nodes.add(node);
                wait.holds()
                        .forEach(held -> holdersOf
                                .computeIfAbsent(held.name(), name -> new ArrayList<>())
                                .add(new Edge(node, held, "")));
            }
        }
    }

    public static CompletableFuture<WaitGraph> read(NoticeStore store) {
        return store.notices().thenCompose(texts -> new WaitGraph(WaitNotice.decodeAll(texts)).withQueues(store));
    }

    /** Returns, for each wait, the shortest cycle in which it is the first. */
    List<WaitCycle> cycles() {
        return nodes.stream().flatMap(node -> cycleFrom(node).stream()).toList();
    }

    /** A reader waits for other readers only through a queued writer, so it takes the queue to tell. */
    private CompletableFuture<WaitGraph> withQueues(NoticeStore store) {
        for (Node node : nodes) {
            if (!node.call.holds().isEmpty() && holdersFor(node).stream().anyMatch(edge -> bothRead(node, edge))) {
                queues.computeIfAbsent(node.call.name(), name -> store.inspect(name, 0, PLACES));
            }
        }
        return Futures.all(queues.values().stream()).thenApply(done -> this);
    }

    private Optional<WaitCycle> cycleFrom(Node first) {
        Map<Integer, List<Edge>> paths = new HashMap<>();
        Deque<Node> open = new ArrayDeque<>(first.call.holds().isEmpty() ? List.of() : List.of(first));
        while (!open.isEmpty()) {
            Node node = open.remove();
            for (Edge edge : blockersOf(node)) {
                int next = edge.holder.index;
                if (next >= first.index && !paths.containsKey(next)) {
                    List<Edge> path = new ArrayList<>(paths.getOrDefault(node.index, List.of()));
                    path.add(edge);
                    if (next == first.index) {
                        return Optional.of(new WaitCycle(path));
                    }
                    paths.put(next, path);
                    open.add(edge.holder);
                }
            }
        }
        return Optional.empty();
    }

    private List<Edge> blockersOf(Node node) {
        List<Edge> blockers = new ArrayList<>();
        for (Edge edge : holdersFor(node)) {
            if (bothRead(node, edge)) {
                writerAhead(node).ifPresent(writer -> blockers.add(new Edge(edge.holder, edge.held, writer.id())));
            } else {
                blockers.add(edge);
            }
        }
        return blockers;
    }

    private Optional<Place> writerAhead(Node reader) {
        CompletableFuture<Occupancy> found = queues.get(reader.call.name());
        List<Place> queue = found == null ? List.of() : found.join().queue();
        int position = queue.stream()
                .map(Place::id)
                .toList()
                .indexOf(reader.call.place().id());
        return queue.stream()
                .limit(Math.max(position, 0))
                .filter(place -> place.mode() != LockMode.READ)
                .findFirst();
    }

    private List<Edge> holdersFor(Node node) {
        return holdersOf.getOrDefault(node.call.name(), List.of());
    }

    private static boolean bothRead(Node node, Edge edge) {
        return node.call.place().share().equals(Share.READ) && edge.held.share().equals(Share.READ);
    }

    /** One wait, and the notice that it is from. */
    record Node(int index, WaitNotice notice, WaitNotice.Wait call) {}

    /**
     * A lease that keeps someone waiting, and the wait of the thread that owns it.
     *
     * @param through the id of the queued writer that stands between two readers, or empty
     */
    record Edge(Node holder, WaitNotice.Held held, String through) {}
}
