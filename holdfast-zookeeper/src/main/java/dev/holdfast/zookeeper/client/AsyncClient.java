package dev.holdfast.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** ZooKeeper's asynchronous calls as futures. They complete in order, on the handle's event thread. */
public final class AsyncClient {
    public static final byte[] EMPTY = {};

    /** The ways in which the quorum can turn down a write of a live session. */
    private static final Set<Code> VERDICTS =
            EnumSet.of(Code.OK, Code.NONODE, Code.NODEEXISTS, Code.NOTEMPTY, Code.BADVERSION);

    public final NodePaths layout;

    private final ZooKeeper handle;
    private final List<ACL> acl;
    private final SessionDeadline deadline;
    private final Scheduler clock;
    private final AtomicBoolean heard = new AtomicBoolean();
    private final SingleFlight<Written> confirmation = new SingleFlight<>();

    public AsyncClient(ZooKeeper handle, ZooKeeperSettings settings, SessionDeadline deadline, Scheduler clock) {
        this.handle = handle;
        this.layout = settings.layout;
        this.acl = settings.acl;
        this.deadline = deadline;
        this.clock = clock;
    }

    /** Starts one call for each item, and gathers the results in the items' order. */
    public static <A, T> CompletableFuture<List<T>> all(Collection<A> items, Function<A, CompletableFuture<T>> call) {
        List<CompletableFuture<T>> calls = items.stream().map(call).toList();
        return Futures.all(calls.stream())
                .thenApply(done -> calls.stream().map(CompletableFuture::join).toList());
    }

    /** Tells whether any call has ended since this was last asked. */
    public boolean heardAnything() {
        return heard.getAndSet(false);
    }

    public Op create(String path, byte[] data, CreateMode mode) {
        return Op.create(path, data, acl, mode);
    }

    /** Runs the operations as one transaction. Even one that is turned down has been through the quorum. */
    public CompletableFuture<Written> write(Op... operations) {
        return call(reply -> write(reply, operations));
    }

    private void write(CompletableFuture<Written> reply, Op... operations) {
        long sentAt = clock.now();
        handle.multi(
                List.of(operations),
                (rc, path, context, results) -> {
                    Code code = Code.get(rc);
                    end(reply, VERDICTS.contains(code) ? Code.OK : code, () -> {
                        deadline.quorumAnswered(sentAt, clock.now());
                        return new Written(code, results);
                    });
                },
                null);
    }

    /** Writes nothing, through the quorum. Later reads see whatever will ever come of this session's earlier calls. */
    public CompletableFuture<Written> barrier() {
        return write(Op.check(layout.root(), -1));
    }

    /** Has the quorum confirm the session, in one write for all who ask while it is under way. */
    public CompletableFuture<Written> confirm() {
        return confirmation.get(layout.root(), reply -> write(reply, Op.check(layout.root(), -1)));
    }

    /** Has this client's server catch up with its leader, which asks nobody else. */
    public CompletableFuture<Boolean> sync() {
        return sync(() -> true);
    }

    /** Like {@link #sync()}. The result is worked out on the event thread, before any later event. */
    public <T> CompletableFuture<T> sync(Supplier<T> result) {
        return call(reply -> handle.sync(layout.root(), (rc, path, context) -> end(reply, Code.get(rc), result), null));
    }

    public CompletableFuture<Boolean> exists(String path) {
        // Only a node that is there can deny access.
        return call(reply -> handle.exists(
                path,
                false,
                (rc, same, context, stat) ->
                        endRead(reply, rc == Code.NOAUTH.intValue() ? Code.OK.intValue() : rc, false, () -> true),
                null));
    }

    /** Tells in one request which of these nodes are there. It lists their children, so it is for nodes that have none. */
    public CompletableFuture<Set<String>> existing(List<String> paths) {
        // With results, the code is only that of the first node that failed.
        return call(reply -> handle.multi(
                paths.stream().map(Op::getChildren).toList(),
                (rc, path, context, results) -> end(
                        reply,
                        results == null ? Code.get(rc) : Code.OK,
                        () -> IntStream.range(0, paths.size())
                                .filter(i -> isThere(results.get(i)))
                                .mapToObj(paths::get)
                                .collect(Collectors.toSet())),
                null));
    }

    public CompletableFuture<Optional<Node>> read(String path) {
        return read(path, null);
    }

    /** Reads a node, and if it is there, has {@code watcher} told when it changes or goes. */
    public CompletableFuture<Optional<Node>> read(String path, @Nullable Watcher watcher) {
        return call(reply -> handle.getData(
                path,
                watcher,
                (rc, same, context, data, stat) -> endRead(
                        reply,
                        rc,
                        Optional.empty(),
                        () -> Optional.of(new Node(data == null ? "" : new String(data, UTF_8), stat))),
                null));
    }

    /** Lists a node's children. A node that is not there has none. */
    public CompletableFuture<List<String>> children(String path) {
        return call(reply -> children(path, names -> names, reply));
    }

    /** Like {@link #children(String)}. The names are parsed, and the reply completed, before any later event. */
    public <T> void children(String path, Function<List<String>, T> parse, CompletableFuture<T> reply) {
        handle.getChildren(
                path,
                false,
                (rc, same, context, names) -> endRead(reply, rc, parse.apply(List.of()), () -> parse.apply(names)),
                null);
    }

    public CompletableFuture<List<ACL>> acl(String path) {
        return call(reply -> handle.getACL(
                path, null, (rc, same, context, found, stat) -> endRead(reply, rc, List.of(), () -> found), null));
    }

    /** Lists some of this session's own nodes below a path. They are chosen before any later reply is seen. */
    public CompletableFuture<List<String>> ephemerals(String directory, Predicate<String> wanted) {
        return call(reply -> handle.getEphemerals(
                directory,
                (rc, context, paths) -> end(
                        reply,
                        Code.get(rc),
                        () -> paths.stream()
                                .filter(path -> path.startsWith(directory + "/") && wanted.test(path))
                                .toList()),
                null));
    }

    /** Watches everything at and below a path, which need not exist, for as long as the session lasts. */
    public CompletableFuture<Boolean> watchTree(String path, Watcher watcher) {
        return call(reply -> handle.addWatch(
                path,
                watcher,
                AddWatchMode.PERSISTENT_RECURSIVE,
                (rc, same, context) -> end(reply, Code.get(rc), () -> true),
                null));
    }

    private static <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> send) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        send.accept(reply);
        return reply;
    }

    private boolean isThere(OpResult read) {
        Code code = read instanceof OpResult.ErrorResult error ? Code.get(error.getErr()) : Code.OK;
        return switch (code) {
            case OK, NOAUTH -> true;
            case NONODE -> false;
            default -> throw Failures.of(code, layout);
        };
    }

    private <T> void endRead(CompletableFuture<T> reply, int rc, T absent, Supplier<T> value) {
        Code code = Code.get(rc);
        end(reply, code == Code.NONODE ? Code.OK : code, code == Code.NONODE ? () -> absent : value);
    }

    private <T> void end(CompletableFuture<T> reply, Code code, Supplier<T> value) {
        heard.set(true);
        try {
            if (code != Code.OK) {
                throw Failures.of(code, layout);
            }
            reply.complete(value.get());
        } catch (RuntimeException | Error e) {
            // ZooKeeper's client would only log it, and the reply would never come.
            reply.completeExceptionally(e);
        }
    }

    public record Node(String text, Stat stat) {}

    /** What the quorum made of a transaction. */
    public record Written(Code code, List<OpResult> results) {

        public boolean ok() {
            return code == Code.OK;
        }

        public String path(int create) {
            return ((OpResult.CreateResult) results.get(create)).getPath();
        }

        /** Of the creations, only a container's has a stat. */
        public Stat stat(int operation) {
            return results.get(operation) instanceof OpResult.SetDataResult set
                    ? set.getStat()
                    : ((OpResult.CreateResult) results.get(operation)).getStat();
        }
    }
}
