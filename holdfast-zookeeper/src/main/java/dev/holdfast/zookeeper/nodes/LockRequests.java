package dev.holdfast.zookeeper.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.util.Futures;
import dev.holdfast.zookeeper.client.AsyncClient;
import dev.holdfast.zookeeper.client.SingleFlight;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The requests of one session. A node never lapses while its session lives, so this also deletes those of no request. */
public final class LockRequests {
    /**
     * The end of a session is one transaction that names all its nodes. If that exceeds ZooKeeper's limit of 1 MB, the
     * servers can neither pass it on nor read it back from their logs.
     */
    private static final int MAX_PATH_BYTES = 900_000;
    /** What a path takes beyond its directory, its share and its id. */
    private static final int PATH_OVERHEAD = 20;

    final BlockerWatches watches;
    final QueueReader queues;
    final RenewalChecks renewals;

    private final AsyncClient client;
    private final Map<String, Slot> slots = new HashMap<>();
    private final AtomicReferenceArray<@Nullable String> contended = new AtomicReferenceArray<>(256);
    private final AtomicLong suspicions = new AtomicLong();
    private final SingleFlight<Boolean> sweep = new SingleFlight<>();

    private long pathBytes;
    private volatile long suspicionsCleared;

    public LockRequests(AsyncClient client, QueueReader queues, Store.Listener listener) {
        this.queues = queues;
        this.client = client;
        watches = new BlockerWatches(client, listener);
        renewals = new RenewalChecks(client);
    }

    public CompletableFuture<Answer> acquire(Request request) {
        synchronized (slots) {
            if (pathBytes > MAX_PATH_BYTES && !slots.containsKey(request.id())) {
                return failedFuture(new ConfigurationException("this client holds or awaits " + slots.size()
                        + " locks, which is all that one ZooKeeper session can bear. Hold fewer, shorten their names,"
                        + " or spread them over several clients."));
            }
        }
        return runInOrder(request.name(), request.id(), request.share(), lockRequest -> lockRequest.acquire(request));
    }

    public CompletableFuture<Boolean> renew(Renewal renewal) {
        return runInOrder(
                renewal.name(), renewal.id(), Share.NONE, lockRequest -> lockRequest.renew(renewal.successor()));
    }

    public CompletableFuture<Boolean> release(String name, String id) {
        return runInOrder(name, id, Share.NONE, LockRequest::release);
    }

    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        return runInOrder(last.name(), last.id(), Share.NONE, lockRequest -> lockRequest.releaseAfter(last));
    }

    /** Ends a delayed release: gives up a node that was never swapped, and tells what time a kept one has left. */
    public CompletableFuture<Optional<Duration>> lapse(String name, String id) {
        return release(name, id).thenCompose(released -> runInOrder(name, id, Share.NONE, LockRequest::keptFor));
    }

    public CompletableFuture<?> sweepKept() {
        return queues.sweep();
    }

    public Optional<String> heldNode(String id) {
        return find(id).flatMap(LockRequest::heldNode);
    }

    /** A guess that spares a busy name the write that would fail. */
    boolean wasContended(String name) {
        return name.equals(contended.get(hintOf(name)));
    }

    void noteContention(String name, boolean isContended) {
        contended.set(hintOf(name), isContended ? name : null);
    }

    public void suspectStrays() {
        suspicions.incrementAndGet();
    }

    /** Completes once no node is left that was a stray when this was called. */
    CompletableFuture<Boolean> tidy() {
        return tidyUpTo(suspicions.get());
    }

    /** For the heartbeat, which thereby repeats it until it succeeds. */
    public void tidyIfDue() {
        var unused = tidy();
    }

    private CompletableFuture<Boolean> tidyUpTo(long suspicion) {
        return suspicionsCleared >= suspicion
                ? completedFuture(true)
                : sweep.get(client.layout.locks(), this::sweep).thenCompose(swept -> tidyUpTo(suspicion));
    }

    private void sweep(CompletableFuture<Boolean> swept) {
        long covered = suspicions.get();
        var unused = client.barrier()
                .thenCompose(passed -> client.ephemerals(client.layout.locks(), this::isStray))
                .thenCompose(strays -> AsyncClient.all(strays, path -> ParentNodes.remove(client, path, List.of())))
                .whenComplete((removed, failure) -> {
                    if (failure == null) {
                        suspicionsCleared = covered;
                        swept.complete(true);
                    } else {
                        swept.completeExceptionally(Futures.unwrap(failure));
                    }
                });
    }

    private boolean isStray(String path) {
        return find(QueueEntry.at(path).id())
                .filter(lockRequest -> lockRequest.mayOwn(path))
                .isEmpty();
    }

    private Optional<LockRequest> find(String id) {
        synchronized (slots) {
            return Optional.ofNullable(slots.get(id)).map(slot -> slot.lockRequest);
        }
    }

    /** Runs an operation after the earlier ones on its request, even those that the engine has stopped waiting for. */
    private <T> CompletableFuture<T> runInOrder(
            String name, String id, Share share, Function<LockRequest, CompletableFuture<T>> operation) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier;
        Slot slot;
        synchronized (slots) {
            slot = slots.computeIfAbsent(id, absent -> open(name, id, share));
            earlier = slot.latest;
            slot.latest = done;
        }
        return earlier.thenCompose(ended -> operation.apply(slot.lockRequest)).whenComplete((result, failure) -> {
            synchronized (slots) {
                if (slot.latest == done && slot.lockRequest.isEmpty()) {
                    slots.remove(id);
                    pathBytes -= slot.bytes;
                }
            }
            done.complete(true);
        });
    }

    private Slot open(String name, String id, Share share) {
        Slot slot = new Slot(new LockRequest(this, client, name, id), share);
        pathBytes += slot.bytes;
        return slot;
    }

    private int hintOf(String name) {
        return Math.floorMod(name.hashCode(), contended.length());
    }

    private static final class Slot {
        final LockRequest lockRequest;
        final int bytes;
        CompletableFuture<Boolean> latest = completedFuture(true);

        Slot(LockRequest lockRequest, Share share) {
            this.lockRequest = lockRequest;
            bytes = lockRequest.directory.getBytes(UTF_8).length
                    + lockRequest.id.length()
                    + share.toString().length()
                    + PATH_OVERHEAD;
        }
    }
}
