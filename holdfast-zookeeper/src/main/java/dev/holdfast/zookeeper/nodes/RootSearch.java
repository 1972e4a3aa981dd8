package dev.holdfast.zookeeper.nodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Finds the other paths under which Holdfast keeps locks, near the top of the tree. */
public record RootSearch(AsyncClient client) {
    private static final int DEPTH = 5;
    private static final int WIDTH = 200;

    public CompletableFuture<List<String>> find() {
        return among(List.of(""), DEPTH);
    }

    private CompletableFuture<List<String>> among(List<String> paths, int depth) {
        if (paths.isEmpty() || depth == 0) {
            return completedFuture(List.of());
        }
        return AsyncClient.all(paths, this::childrenOf).thenCompose(children -> {
            List<String> roots = new ArrayList<>();
            List<String> below = new ArrayList<>();
            for (int i = 0; i < paths.size(); i++) {
                NodePaths layout = new NodePaths(paths.get(i));
                if (!children.get(i).containsAll(List.of(layout.format(), layout.locks(), layout.marks()))) {
                    below.addAll(children.get(i));
                } else if (!layout.equals(client.layout)) {
                    roots.add(layout.root());
                }
            }
            return among(below.stream().limit(WIDTH).toList(), depth - 1)
                    .thenApply(deeper -> Stream.concat(roots.stream(), deeper.stream())
                            .sorted()
                            .toList());
        });
    }

    /** Another application's node may have more children than one reply can carry, and that would cut the connection. */
    private CompletableFuture<List<String>> childrenOf(String path) {
        String node = path.isEmpty() ? "/" : path;
        return client.read(node)
                .thenCompose(found -> found.isPresent() && found.get().stat().getNumChildren() <= WIDTH
                        ? client.children(node)
                        : completedFuture(List.<String>of()))
                .thenApply(
                        names -> names.stream().map(name -> path + "/" + name).toList())
                .exceptionally(forbidden -> List.of());
    }
}
