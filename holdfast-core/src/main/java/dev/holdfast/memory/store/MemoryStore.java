package dev.holdfast.memory.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.DelayedReleaseStore;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.spi.MarkStore;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.RevocableStore;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Validity;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One client's link to a {@link MemoryServer}. It is public for {@code MemoryControl}, which steers it. */
public final class MemoryStore implements RevocableStore, MarkStore, NoticeStore, DelayedReleaseStore, HistoryStore {
    private static final Claimant ELSEWHERE =
            new Claimant(new Claimant.Origin("elsewhere", "elsewhere", 0), "main", null);

    final MemoryServer server;

    private final String clientId;
    private final Listener listener;
    private volatile boolean reachable = true;

    MemoryStore(MemoryServer server, String clientId, Listener listener) {
        this.clientId = clientId;
        this.server = server;
        this.listener = listener;
    }

    public void setReachable(boolean reachable) {
        this.reachable = reachable;
    }

    public void advance(Duration time) {
        server.clock.advance(time.toNanos());
    }

    public void pause(Duration time) {
        server.clock.pause(time.toNanos());
    }

    public void holdElsewhere(String name, Duration time) {
        Request request =
                new Request(name, UUID.randomUUID().toString(), time.toMillis(), ELSEWHERE, Share.EXCLUSIVE, false);
        if (server.table.acquire(request, new Listener() {}) instanceof Answer.Refused) {
            throw new IllegalStateException(
                    "Lock " + Text.quote(name) + " is busy. Release it first, or call forceRelease.");
        }
    }

    /** Removes every grant of a name, waits for what that sets off, and returns whether there was any. */
    public boolean remove(String name, boolean tellHolders) {
        List<String> ids = server.table.inspect(name, Integer.MAX_VALUE, 0).holders().stream()
                .flatMap(holder -> Stream.ofNullable(holder.entry()))
                .map(Holder.Entry::id)
                .toList();
        for (String id : ids) {
            if (tellHolders) {
                server.table.revoke(name, id, "");
            } else {
                server.table.release(name, id);
            }
        }
        advance(Duration.ZERO);
        return !ids.isEmpty();
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        return call(() -> server.table.acquire(request, listener));
    }

    @Override
    public CompletableFuture<Validity> renew(Renewal renewal) {
        return call(() -> Validity.of(server.table.renew(renewal)));
    }

    @Override
    public CompletableFuture<Boolean> release(String name, String id) {
        return call(() -> server.table.release(name, id));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id, String reason) {
        return call(() -> server.table.revoke(name, id, reason));
    }

    @Override
    public CompletableFuture<Boolean> recall(String name, String id, long token, String reason) {
        return call(() -> server.table.recall(name, id, token, reason));
    }

    @Override
    public CompletableFuture<Occupancy> inspect(String name, int holders, int places) {
        return call(() -> server.table.inspect(name, holders, places));
    }

    @Override
    public CompletableFuture<Names> names(String cursor, int count) {
        return call(() -> server.table.names(cursor, count));
    }

    @Override
    public CompletableFuture<Optional<Mark>> mark(String name) {
        return call(() -> server.table.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> setMark(String name, String id, Mark mark, boolean onlyRaise) {
        return call(() -> server.table.setMark(name, id, mark, onlyRaise));
    }

    @Override
    public CompletableFuture<Names> markedNames(long least, String cursor, int count) {
        return call(() -> server.table.markedNames(cursor, count));
    }

    @Override
    public CompletableFuture<Boolean> releaseAfter(Renewal last) {
        return call(() -> server.table.releaseAfter(last));
    }

    @Override
    public CompletableFuture<Boolean> post(String notice) {
        return call(() -> server.table.post(clientId, notice));
    }

    @Override
    public CompletableFuture<Map<String, String>> notices() {
        return call(() -> server.table.notices());
    }

    @Override
    public CompletableFuture<Long> openHistory() {
        return call(server.history::open);
    }

    @Override
    public CompletableFuture<Page> appendHistory(String text, long keepMillis, long maxBytes) {
        return call(() -> server.history.append(text, keepMillis, maxBytes));
    }

    @Override
    public CompletableFuture<Page> readHistory(String cursor) {
        return call(() -> server.history.read(cursor));
    }

    @Override
    public void close() {
        server.leave();
    }

    private <T> CompletableFuture<T> call(Supplier<T> operation) {
        if (!reachable) {
            return CompletableFuture.failedFuture(new NotSentException("a test has cut the link", null));
        }
        try {
            return CompletableFuture.completedFuture(operation.get());
        } catch (ConfigurationException refused) {
            return CompletableFuture.failedFuture(refused);
        }
    }
}
