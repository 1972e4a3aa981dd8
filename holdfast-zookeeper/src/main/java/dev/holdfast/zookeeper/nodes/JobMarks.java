package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Mark;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.NodePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;

/**
 * The marks of jobs: permanent nodes with the data {@code 1,<value>,<milliseconds to keep>[,<note>,<name>]}.
 * ZooKeeper's own TTL nodes
 * are off by default, so clients judge a mark's age, by the leader's clock, and delete those that are too old.
 */
public final class JobMarks {
    private static final Pattern SYNTAX =
            Pattern.compile(NodePaths.FORMAT + ",(\\d{1,18}),(\\d{1,18})(?:,([^,]*),([^,]*))?(?:,.*)?");
    private static final int SWEEP_LIMIT = 1000;
    /** A sweep is one transaction, which must stay well under the servers' limit of 1 MB. */
    private static final int SWEEP_BYTES = 500_000;
    /** What a deletion takes at most, besides the path of its bucket. */
    private static final int DELETION_BYTES = 150;

    private final AsyncClient client;

    public JobMarks(AsyncClient client) {
        this.client = client;
    }

    public CompletableFuture<Optional<Mark>> read(String name) {
        return ParentNodes.time(client)
                .thenCompose(now -> client.read(client.layout.mark(name)).thenApply(node -> markOf(node, now)));
    }

    /** Reads the name from a mark's data. Only a mark with a note has it. */
    public static Optional<String> nameIn(String data) {
        Matcher parts = SYNTAX.matcher(data);
        return Optional.ofNullable(parts.matches() ? parts.group(4) : null).map(NodePaths::decode);
    }

    /** Sets a mark, in one transaction with a check that the holder's node is there. */
    public CompletableFuture<Boolean> set(String name, String holder, Mark mark, boolean onlyRaise) {
        String path = client.layout.mark(name);
        return ParentNodes.time(client)
                .thenCompose(now -> client.read(path).thenCompose(node -> {
                    Mark kept = (onlyRaise ? markOf(node, now) : Optional.<Mark>empty())
                            .filter(old -> old.value() > mark.value())
                            .orElse(mark);
                    byte[] data = (NodePaths.join(NodePaths.FORMAT, kept.value(), mark.keepMillis())
                                    + (kept.note().isEmpty() ? "" : "," + NodePaths.join(kept.note(), name)))
                            .getBytes(UTF_8);
                    Op change = node.isPresent()
                            ? Op.setData(path, data, node.get().stat().getVersion())
                            : client.create(path, data, CreateMode.PERSISTENT);
                    return client.write(Op.check(holder, -1), change)
                            .thenCompose(written -> written.ok()
                                    ? completedFuture(true)
                                    : client.exists(holder)
                                            .thenCompose(held -> held
                                                    ? ParentNodes.makeParent(client, path)
                                                            .thenCompose(made -> set(name, holder, mark, onlyRaise))
                                                    : completedFuture(false)));
                }));
    }

    /** Deletes the expired marks of one bucket, and tells how many that were. */
    public CompletableFuture<Integer> sweep() {
        return ParentNodes.anyBucket(client, client.layout.marks())
                .thenCompose(bucket -> bucket.map(this::sweep).orElse(completedFuture(0)));
    }

    /**
     * A mark that was swept and made again starts at version 0, and may pass for the old one. So each sweep raises the
     * bucket's version, and fails if another has done so since before it read the marks.
     */
    private CompletableFuture<Integer> sweep(String bucket) {
        return client.read(bucket)
                .thenCompose(before -> expired(bucket).thenCompose(deletions -> {
                    if (before.isEmpty() || deletions.isEmpty()) {
                        return completedFuture(0);
                    }
                    Op guard = Op.setData(
                            bucket, AsyncClient.EMPTY, before.get().stat().getVersion());
                    return client.write(Stream.concat(Stream.of(guard), deletions.stream())
                                    .toArray(Op[]::new))
                            .thenApply(written -> written.ok() ? deletions.size() : 0);
                }));
    }

    private CompletableFuture<List<Op>> expired(String bucket) {
        int limit = Math.min(SWEEP_LIMIT, SWEEP_BYTES / (bucket.getBytes(UTF_8).length + DELETION_BYTES));
        return ParentNodes.time(client)
                .thenCompose(now -> client.children(bucket).thenCompose(found -> {
                    List<String> marks = new ArrayList<>(found);
                    Collections.shuffle(marks);
                    return AsyncClient.all(
                            marks.subList(0, Math.min(marks.size(), limit)),
                            mark -> deletionIfExpired(bucket + "/" + mark, now));
                }))
                .thenApply(all -> all.stream().flatMap(Optional::stream).toList());
    }

    private CompletableFuture<Optional<Op>> deletionIfExpired(String path, long now) {
        return client.read(path)
                .thenApply(node -> node.filter(
                                found -> SYNTAX.matcher(found.text()).matches()
                                        && markOf(node, now).isEmpty())
                        .map(found -> Op.delete(path, found.stat().getVersion())));
    }

    /** A mark that cannot be read may say that a tick is done, so it is neither passed over nor replaced. */
    private static Optional<Mark> markOf(Optional<AsyncClient.Node> node, long now) {
        if (node.isEmpty()) {
            return Optional.empty();
        }
        Matcher parts = SYNTAX.matcher(node.get().text());
        if (!parts.matches()) {
            throw new ConfigurationException("the job's record in ZooKeeper is not in format " + NodePaths.FORMAT
                    + ". Upgrade Holdfast, or give the job another name.");
        }
        long keep = Long.parseLong(parts.group(2));
        long left = keep - Math.max(0, now - node.get().stat().getMtime());
        String note = parts.group(3) == null ? "" : NodePaths.decode(parts.group(3));
        return left > 0 ? Optional.of(new Mark(Long.parseLong(parts.group(1)), note, left)) : Optional.empty();
    }
}
