package dev.holdfast.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.spi.Store;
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
final class Watches implements Watcher {
    private final Calls calls;
    private final Store.Listener listener;
    private final Map<String, Set<Claim>> byPath = new HashMap<>();
    private final Map<Claim, Set<String>> byClaim = new HashMap<>();

    Watches(Calls calls, Store.Listener listener) {
        this.calls = calls;
        this.listener = listener;
    }

    /** Has the claim woken when any of these nodes changes or goes, and tells how it found them. */
    CompletableFuture<List<Seen>> watch(Claim claim, List<Ticket> blockers) {
        return Calls.all(
                        blockers,
                        blocker -> add(claim, blocker.path()) ? arm(blocker) : completedFuture(Seen.AS_BEFORE))
                .whenComplete((seen, failure) -> {
                    if (failure != null || seen.contains(Seen.GONE)) {
                        forget(claim);
                    }
                });
    }

    synchronized void forget(Claim claim) {
        for (String path : Objects.requireNonNullElse(byClaim.remove(claim), Set.<String>of())) {
            byPath.computeIfPresent(path, (same, claims) -> claims.remove(claim) && claims.isEmpty() ? null : claims);
        }
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() != EventType.None) {
            take(event.getPath()).forEach(claim -> listener.wake(claim.name, claim.id));
        }
    }

    private CompletableFuture<Seen> arm(Ticket blocker) {
        return calls.read(blocker.path(), this)
                .thenApply(node -> node.map(
                                found -> Records.holder(blocker, found).isPresent() ? Seen.HOLDING : Seen.WAITING)
                        .orElse(Seen.GONE));
    }

    private synchronized boolean add(Claim claim, String path) {
        byClaim.computeIfAbsent(claim, absent -> new HashSet<>()).add(path);
        return byPath.computeIfAbsent(path, absent -> new HashSet<>()).add(claim);
    }

    private synchronized Set<Claim> take(String path) {
        Set<Claim> claims = Objects.requireNonNullElse(byPath.remove(path), Set.of());
        claims.forEach(claim -> requireNonNull(byClaim.get(claim)).remove(path));
        return claims;
    }

    enum Seen {
        WAITING,
        HOLDING,
        GONE,
        AS_BEFORE
    }
}
