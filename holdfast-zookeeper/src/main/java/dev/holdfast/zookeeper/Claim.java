package dev.holdfast.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** One request's node, from its creation to its removal. {@link Claims} runs one operation on it at a time. */
final class Claim {
    /** Watches are reliable. This covers a waiter whose own node was deleted, or that waits behind a stalled one. */
    private static final long RETRY_MILLIS = 5000;

    private static final long SOON_MILLIS = 20;

    final String name;
    final String id;
    final String directory;

    private final Claims claims;
    private final Calls calls;

    private volatile @Nullable String node;
    /** Set from before a creation is sent until its outcome is known. */
    private volatile boolean inDoubt;

    private volatile Answer.@Nullable Granted granted;
    private @Nullable Claimant recorded;

    Claim(Claims claims, Calls calls, String name, String id) {
        this.claims = claims;
        this.calls = calls;
        this.name = name;
        this.id = id;
        directory = calls.layout.lock(name);
    }

    /** Tells whether this node, which has the claim's id, is or may be the one that it uses. */
    boolean mayOwn(String path) {
        return inDoubt || path.equals(node);
    }

    boolean isEmpty() {
        return !inDoubt && node == null;
    }

    Optional<String> heldNode() {
        return granted == null ? Optional.empty() : Optional.ofNullable(node);
    }

    CompletableFuture<Answer> acquire(Request request) {
        Answer.Granted earlier = granted;
        if (earlier != null) {
            return renew(null).thenCompose(held -> held ? completedFuture(earlier) : startAgain(request));
        }
        if (inDoubt) {
            return recover().thenCompose(found -> acquire(request));
        }
        String path = node;
        if (path != null) {
            return look(request, path);
        }
        Optional<String> writer = Optional.ofNullable(request.beside()).flatMap(claims::heldNode);
        return writer.isPresent() ? joinWriter(request, writer.get()) : enter(request);
    }

    CompletableFuture<Boolean> renew(Renewal.@Nullable Successor successor) {
        String path = heldNode().orElse(null);
        if (path == null) {
            return completedFuture(false);
        }
        return successor == null
                ? calls.confirm().thenCompose(confirmed -> calls.exists(path))
                : calls.write(Op.setData(path, Records.handedOn(successor), -1)).thenApply(Calls.Written::ok);
    }

    /** Gives the node up, whatever happens. If it cannot be deleted now, it is a stray, and is deleted later. */
    CompletableFuture<Boolean> release() {
        String path = node;
        boolean wasHeld = granted != null;
        if (path == null) {
            boolean unsure = inDoubt;
            forget();
            if (unsure) {
                claims.suspectStrays();
            }
            return claims.tidy().thenApply(tidied -> false);
        }
        return (claims.wasContended(name) ? Tree.remove(calls, path, List.of()) : Tree.removeLast(calls, path))
                .whenComplete((removed, failure) -> {
                    forget();
                    if (failure != null) {
                        claims.suspectStrays();
                    }
                })
                .thenApply(removed -> removed && wasHeld);
    }

    private CompletableFuture<Answer> enter(Request request) {
        return request.queue() && claims.wasContended(name) ? queue(request) : found(request);
    }

    /** Takes a name that nobody uses, in one write. */
    private CompletableFuture<Answer> found(Request request) {
        Op container = calls.create(directory, name.getBytes(UTF_8), CreateMode.CONTAINER);
        return create(container, sequential(request, held(request))).thenCompose(written -> {
            claims.noteContention(name, written.code() == Code.NODEEXISTS);
            if (written.ok()) {
                return completedFuture(grant(request, written.stat(0), false));
            }
            if (written.code() == Code.NONODE) {
                return Tree.makeParent(calls, directory).thenCompose(made -> found(request));
            }
            return request.queue() ? queue(request) : peek(request);
        });
    }

    /** Looks before it queues, so that an attempt that will not wait stands in nobody's way. */
    private CompletableFuture<Answer> peek(Request request) {
        return Line.read(calls, directory).thenCompose(line -> {
            Optional<Share> other = line.disagreementWith(request.share());
            if (other.isPresent()) {
                throw Store.wrongSize(request.share().size(), other.get().size());
            }
            return line.hasRoomFor(request.share()) ? queue(request) : refuse(line, RETRY_MILLIS);
        });
    }

    private CompletableFuture<Answer> queue(Request request) {
        recorded = request.claimant();
        return create(sequential(request, Records.waiting(request.claimant())))
                .thenCompose(written -> written.ok() ? look(request, written.path(0)) : found(request));
    }

    /** The reader's node is in front before the writer's can go, so no waiter ever finds the name free. */
    private CompletableFuture<Answer> joinWriter(Request request, String writer) {
        String path = Ticket.prefix(directory, request) + Ticket.FRONT;
        return create(
                        Op.check(writer, -1),
                        calls.create(path, Records.waiting(request.claimant()), CreateMode.EPHEMERAL))
                .thenCompose(written -> {
                    if (written.code() == Code.NONODE) {
                        return enter(request);
                    }
                    node = path;
                    return take(request, path, false);
                });
    }

    private CompletableFuture<Answer> look(Request request, String path) {
        return Line.read(calls, directory).thenCompose(line -> {
            Integer place = line.placeOf(path).orElse(null);
            if (place == null) {
                return startAgain(request);
            }
            if (place < line.admitted) {
                return take(request, path, line.tickets.size() > place + 1);
            }
            Optional<Share> other = line.disagreementWith(request.share());
            if (other.isPresent()) {
                return release()
                        .thenCompose(gone -> failedFuture(Store.wrongSize(
                                request.share().size(), other.get().size())));
            }
            return request.queue()
                    ? await(request, path, line, place)
                    : release().thenCompose(gone -> refuse(line, RETRY_MILLIS));
        });
    }

    /** This write is the grant: the quorum confirms it, its zxid is the token, and it shows others who holds. */
    private CompletableFuture<Answer> take(Request request, String path, boolean othersWait) {
        return calls.write(Op.setData(path, held(request), -1))
                .thenCompose(written -> written.ok()
                        ? completedFuture(grant(request, written.stat(0), othersWait))
                        : startAgain(request));
    }

    private CompletableFuture<Answer> await(Request request, String path, Line line, int place) {
        if (!request.claimant().equals(recorded)) {
            // Only for others to see, so its outcome does not matter.
            recorded = request.claimant();
            var unused = calls.write(Op.setData(path, Records.waiting(request.claimant()), -1));
        }
        return claims.watches.watch(this, line.blockersOf(place)).thenCompose(seen -> {
            if (seen.contains(Watches.Seen.GONE)) {
                return look(request, path);
            }
            boolean missed = line.awaitsGrantAhead(place) && seen.contains(Watches.Seen.HOLDING);
            return refuse(line, missed ? SOON_MILLIS : RETRY_MILLIS);
        });
    }

    private CompletableFuture<Answer> refuse(Line line, long retryMillis) {
        Ticket first = line.tickets.get(0);
        return calls.read(first.path())
                .thenApply(found -> new Answer.Refused(
                        found.flatMap(data -> Records.holder(first, data)).orElse(null), 0, retryMillis));
    }

    /** Finds the node of a creation whose reply was lost. Only this session's can be it. */
    private CompletableFuture<Boolean> recover() {
        return calls.barrier()
                .thenCompose(passed ->
                        calls.ephemerals(directory, path -> Ticket.at(path).id().equals(id)))
                .thenApply(paths -> {
                    node = paths.stream().findFirst().orElse(null);
                    inDoubt = false;
                    return node != null;
                });
    }

    /** Runs a transaction whose last operation creates the node. */
    private CompletableFuture<Calls.Written> create(Op... operations) {
        inDoubt = true;
        return calls.write(operations).thenApply(written -> {
            node = written.ok() ? written.path(operations.length - 1) : null;
            inDoubt = false;
            return written;
        });
    }

    private CompletableFuture<Answer> startAgain(Request request) {
        forget();
        return acquire(request);
    }

    private Answer grant(Request request, Stat write, boolean othersWait) {
        Answer.Granted answer = new Answer.Granted(Records.token(write.getMzxid()), spareTokens(request), othersWait);
        granted = answer;
        claims.watches.forget(this);
        return answer;
    }

    private void forget() {
        granted = null;
        node = null;
        inDoubt = false;
        claims.watches.forget(this);
    }

    private Op sequential(Request request, byte[] data) {
        return calls.create(Ticket.prefix(directory, request), data, CreateMode.EPHEMERAL_SEQUENTIAL);
    }

    private static byte[] held(Request request) {
        return Records.held(request.claimant(), spareTokens(request));
    }

    private static int spareTokens(Request request) {
        return Math.min(request.spareTokens(), Records.MAX_SPARE_TOKENS);
    }
}
