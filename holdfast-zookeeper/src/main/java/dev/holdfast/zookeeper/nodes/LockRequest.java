package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.zookeeper.client.AsyncClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** One request's node, from its creation to its removal. {@link LockRequests} runs one operation on it at a time. */
final class LockRequest {
    /** Watches are reliable. This covers a waiter whose own node was deleted, or that waits behind a stalled one. */
    private static final long RETRY_MILLIS = 5000;

    /** Each repeat reads the whole queue, so thousands of waiters at the same pace would crowd out the calls that matter. */
    private static final long RETRY_MILLIS_A_PLACE = 100;

    private static final long SOON_MILLIS = 20;

    final String name;
    final String id;
    final String directory;

    private final LockRequests requests;
    private final AsyncClient client;

    private volatile @Nullable String node;
    /** Set from before a creation is sent until its outcome is known. */
    private volatile boolean inDoubt;

    private volatile Answer.@Nullable Granted granted;
    private @Nullable Claimant recorded;

    LockRequest(LockRequests requests, AsyncClient client, String name, String id) {
        this.requests = requests;
        this.client = client;
        this.name = name;
        this.id = id;
        directory = client.layout.lock(name);
    }

    /** Tells whether this node, which has the request's id, is or may be the one that it uses. */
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
        Optional<String> writer = Optional.ofNullable(request.beside()).flatMap(requests::heldNode);
        return writer.isPresent() ? joinWriter(request, writer.get()) : enter(request);
    }

    CompletableFuture<Boolean> renew(Renewal.@Nullable Successor successor) {
        String path = heldNode().orElse(null);
        if (path == null) {
            return completedFuture(false);
        }
        return successor == null
                ? requests.renewals.isStillThere(path)
                : client.write(Op.setData(path, RequestData.handedOn(successor), -1))
                        .thenApply(AsyncClient.Written::ok);
    }

    /** Gives the node up, whatever happens. If it cannot be deleted now, it is a stray, and is deleted later. */
    CompletableFuture<Boolean> release() {
        String path = node;
        boolean wasHeld = granted != null;
        if (path == null) {
            boolean unsure = inDoubt;
            forget();
            if (unsure) {
                requests.suspectStrays();
            }
            return requests.tidy().thenApply(tidied -> false);
        }
        return (requests.wasContended(name)
                        ? ParentNodes.remove(client, path, List.of())
                        : ParentNodes.removeLast(client, path))
                .whenComplete((removed, failure) -> {
                    forget();
                    if (failure != null) {
                        requests.suspectStrays();
                    }
                })
                .thenApply(removed -> removed && wasHeld);
    }

    /** Swaps the node for one that outlives the session. The first write settles what became of an earlier attempt. */
    CompletableFuture<Boolean> releaseAfter(Renewal last) {
        String path = heldNode().orElse(null);
        return ParentNodes.time(client)
                .thenCompose(now -> path == null ? completedFuture(false) : swap(path, last, now + last.leaseMillis()))
                .thenCompose(swapped -> {
                    forget();
                    return swapped ? completedFuture(true) : keptFor().thenApply(Optional::isPresent);
                });
    }

    /** Returns for how long the grant is kept, if it is. One whose time is up is deleted. */
    CompletableFuture<Optional<Duration>> keptFor() {
        return requests.queues.read(directory).thenApply(queue -> queue.keptFor(id));
    }

    private CompletableFuture<Boolean> swap(String path, Renewal last, long until) {
        QueueEntry entry = QueueEntry.at(path);
        Renewal.Successor next = last.successor();
        return client.read(path)
                .thenCompose(found -> found.flatMap(data -> RequestData.holder(entry, data, 0))
                        .map(Holder::entry)
                        .map(grant -> next == null ? RequestData.copyOf(grant) : RequestData.handedOn(next))
                        .map(data -> client.write(
                                        client.create(entry.keptPath(until), data, CreateMode.PERSISTENT),
                                        Op.delete(path, -1))
                                .thenApply(AsyncClient.Written::ok))
                        .orElse(completedFuture(false)));
    }

    private CompletableFuture<Answer> enter(Request request) {
        return request.queue() && requests.wasContended(name) ? enqueue(request) : takeUnused(request);
    }

    /** Takes a name that nobody uses, in one write. */
    private CompletableFuture<Answer> takeUnused(Request request) {
        Op container = client.create(directory, name.getBytes(UTF_8), CreateMode.CONTAINER);
        return create(container, sequential(request, held(request))).thenCompose(written -> {
            requests.noteContention(name, written.code() == Code.NODEEXISTS);
            if (written.ok()) {
                return completedFuture(grant(request, written.stat(0), false));
            }
            if (written.code() == Code.NONODE) {
                return ParentNodes.makeParent(client, directory).thenCompose(made -> takeUnused(request));
            }
            return request.queue() ? enqueue(request) : peek(request);
        });
    }

    /** Looks before it queues, so that an attempt that will not wait stands in nobody's way. */
    private CompletableFuture<Answer> peek(Request request) {
        return requests.queues.read(directory).thenCompose(queue -> {
            Optional<Share> other = queue.disagreementWith(request.share());
            if (other.isPresent()) {
                throw request.share().wrongSize(other.get().size());
            }
            return queue.hasRoomFor(request.share()) ? enqueue(request) : refuse(queue, RETRY_MILLIS);
        });
    }

    private CompletableFuture<Answer> enqueue(Request request) {
        recorded = request.claimant();
        return create(sequential(request, RequestData.waiting(request.claimant())))
                .thenCompose(written -> written.ok() ? look(request, written.path(0)) : takeUnused(request));
    }

    /** The reader's node is in front before the writer's can go, so no waiter ever finds the name free. */
    private CompletableFuture<Answer> joinWriter(Request request, String writer) {
        String path = QueueEntry.prefix(directory, request) + QueueEntry.FRONT;
        return create(
                        Op.check(writer, -1),
                        client.create(path, RequestData.waiting(request.claimant()), CreateMode.EPHEMERAL))
                .thenCompose(written -> {
                    if (written.code() == Code.NONODE) {
                        return enter(request);
                    }
                    node = path;
                    return take(request, path, false);
                });
    }

    private CompletableFuture<Answer> look(Request request, String path) {
        return requests.queues.read(directory).thenCompose(queue -> {
            Integer place = queue.placeOf(path).orElse(null);
            if (place == null) {
                return startAgain(request);
            }
            if (place < queue.admitted) {
                return take(request, path, queue.entries.size() > place + 1);
            }
            Optional<Share> other = queue.disagreementWith(request.share());
            if (other.isPresent()) {
                return release()
                        .thenCompose(gone -> failedFuture(
                                request.share().wrongSize(other.get().size())));
            }
            return request.queue()
                    ? await(request, path, queue, place)
                    : release().thenCompose(gone -> refuse(queue, RETRY_MILLIS));
        });
    }

    /** This write is the grant: the quorum confirms it, its zxid is the token, and it shows others who holds. */
    private CompletableFuture<Answer> take(Request request, String path, boolean othersWait) {
        return client.write(Op.setData(path, held(request), -1))
                .thenCompose(written -> written.ok()
                        ? completedFuture(grant(request, written.stat(0), othersWait))
                        : startAgain(request));
    }

    private CompletableFuture<Answer> await(Request request, String path, LockQueue queue, int place) {
        if (!request.claimant().equals(recorded)) {
            // Only for others to see, so its outcome does not matter.
            recorded = request.claimant();
            var unused = client.write(Op.setData(path, RequestData.waiting(request.claimant()), -1));
        }
        return requests.watches.watch(this, queue.blockersOf(place)).thenCompose(seen -> {
            if (seen.contains(BlockerWatches.Seen.GONE)) {
                return look(request, path);
            }
            boolean missed = queue.awaitsGrantAhead(place) && seen.contains(BlockerWatches.Seen.HOLDING);
            return refuse(queue, missed ? SOON_MILLIS : Math.max(RETRY_MILLIS, place * RETRY_MILLIS_A_PLACE));
        });
    }

    private CompletableFuture<Answer> refuse(LockQueue queue, long retryMillis) {
        QueueEntry first = queue.entries.get(0);
        return client.read(first.path())
                .thenApply(found -> new Answer.Refused(
                        found.flatMap(data -> RequestData.holder(first, data, queue.now))
                                .orElse(null),
                        0,
                        queue.millisToNextLapse(retryMillis)));
    }

    /** Finds the node of a creation whose reply was lost. Only this session's can be it. */
    private CompletableFuture<Boolean> recover() {
        return client.barrier()
                .thenCompose(passed -> client.ephemerals(
                        directory, path -> QueueEntry.at(path).id().equals(id)))
                .thenApply(paths -> {
                    node = paths.stream().findFirst().orElse(null);
                    inDoubt = false;
                    return node != null;
                });
    }

    /** Runs a transaction whose last operation creates the node. */
    private CompletableFuture<AsyncClient.Written> create(Op... operations) {
        inDoubt = true;
        return client.write(operations).thenApply(written -> {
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
        Answer.Granted answer =
                new Answer.Granted(RequestData.token(write.getMzxid()), spareTokens(request), othersWait);
        granted = answer;
        requests.watches.forget(this);
        return answer;
    }

    private void forget() {
        granted = null;
        node = null;
        inDoubt = false;
        requests.watches.forget(this);
    }

    private Op sequential(Request request, byte[] data) {
        return client.create(QueueEntry.prefix(directory, request), data, CreateMode.EPHEMERAL_SEQUENTIAL);
    }

    private static byte[] held(Request request) {
        return RequestData.held(request.claimant(), spareTokens(request));
    }

    private static int spareTokens(Request request) {
        return Math.min(request.spareTokens(), RequestData.MAX_SPARE_TOKENS);
    }
}
