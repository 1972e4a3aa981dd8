package dev.holdfast.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.spi.Names;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.Op;

/** Reads and ends the grants of any client. */
final class Oversight {
    private static final int BUCKETS_PER_STEP = 16;
    /** A bucket, and the last node of it that has been listed, if not all have. */
    private static final Pattern CURSOR = Pattern.compile("[0-9a-f]{2}(?:/[^/]+)?");

    private final Calls calls;

    Oversight(Calls calls) {
        this.calls = calls;
    }

    CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return line(name).thenCompose(line -> {
            // A writer still holds behind the readers that have joined it.
            int mayHold = Math.min(line.admitted + 1, line.tickets.size());
            int end = (int) Math.min(line.tickets.size(), (long) mayHold + places);
            // One more than asked for, in case the first has been admitted but has not taken the lock.
            int fromFront = (int) Math.min(mayHold, (long) holders + places + 1);
            List<Ticket> wanted = Stream.concat(
                            line.tickets.subList(0, fromFront).stream(),
                            line.tickets.subList(Math.max(fromFront, Math.min(line.admitted, end)), end).stream())
                    .toList();
            return Calls.all(wanted, this::occupant)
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

    CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return withNode(
                name,
                id,
                (path, held) -> Tree.remove(calls, path, held ? Mail.revoked(calls, name, id, 0, reason) : List.of())
                        .thenApply(removed -> removed && held));
    }

    CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return withNode(name, id, (path, held) -> {
            if (!held) {
                return completedFuture(false);
            }
            List<Op> operations = new ArrayList<>(Mail.revoked(calls, name, id, token, reason));
            operations.add(Op.check(path, -1));
            return calls.write(operations.toArray(Op[]::new)).thenApply(Calls.Written::ok);
        });
    }

    /** Names go in the order of their paths, and the cursor is the last path that has been covered. */
    CompletableFuture<Names> names(String cursor, int count) {
        if (!cursor.isEmpty() && !CURSOR.matcher(cursor).matches()) {
            return failedFuture(new IllegalArgumentException(
                    "The cursor " + Text.quote(cursor) + " is not from this store. Pass one that a page gave."));
        }
        return calls.sync()
                .thenCompose(synced -> calls.children(calls.layout.locks()))
                .thenCompose(all -> {
                    List<String> buckets = all.stream()
                            .filter(bucket -> bucket.matches("[0-9a-f]{2}"))
                            .filter(bucket -> bucket.compareTo(cursor) > 0 || cursor.startsWith(bucket + "/"))
                            .sorted()
                            .toList();
                    List<String> step = buckets.subList(0, Math.min(buckets.size(), BUCKETS_PER_STEP));
                    String afterStep = step.size() < buckets.size() ? step.get(step.size() - 1) : "";
                    return Calls.all(step, this::pathsIn).thenCompose(found -> {
                        List<String> paths = found.stream()
                                .flatMap(List::stream)
                                .filter(path -> path.compareTo(cursor) > 0)
                                .sorted()
                                .toList();
                        List<String> page = paths.subList(0, Math.min(paths.size(), Math.max(count, 1)));
                        String next = page.size() < paths.size() ? page.get(page.size() - 1) : afterStep;
                        return Calls.all(page, this::nameAt)
                                .thenApply(names -> new Names(
                                        names.stream().flatMap(Optional::stream).toList(), next));
                    });
                });
    }

    private CompletableFuture<List<String>> pathsIn(String bucket) {
        return calls.children(calls.layout.locks() + "/" + bucket)
                .thenApply(
                        nodes -> nodes.stream().map(node -> bucket + "/" + node).toList());
    }

    private CompletableFuture<Optional<String>> nameAt(String path) {
        Optional<String> plain = Layout.nameOf(Layout.leaf(path));
        return plain.isPresent()
                ? completedFuture(plain)
                : calls.read(calls.layout.locks() + "/" + path).thenApply(node -> node.map(Calls.Node::text));
    }

    private CompletableFuture<Line> line(String name) {
        return calls.sync().thenCompose(synced -> Line.read(calls, calls.layout.lock(name)));
    }

    /** Gives an action the path of a request's node, and whether it holds. Without such a node, the result is false. */
    private CompletableFuture<Boolean> withNode(
            String name, String id, BiFunction<String, Boolean, CompletableFuture<Boolean>> action) {
        return line(name)
                .thenCompose(line -> line.tickets.stream()
                        .filter(ticket -> !id.isEmpty() && ticket.id().equals(id))
                        .findFirst()
                        .map(ticket -> occupant(ticket)
                                .thenCompose(found -> action.apply(
                                        ticket.path(), !found.holders().isEmpty())))
                        .orElse(completedFuture(false)));
    }

    private CompletableFuture<Occupancy> occupant(Ticket ticket) {
        return calls.read(ticket.path())
                .thenApply(node -> new Occupancy(
                        node.flatMap(data -> Records.holder(ticket, data)).stream()
                                .toList(),
                        node.flatMap(data -> Records.place(ticket, data)).stream()
                                .toList()));
    }
}
