package dev.holdfast.memory;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Names;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Occupancy;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One client's link to a {@link MemoryServer}. A test can cut it. */
final class MemoryStore implements Store {
    final MemoryServer server;

    private final String clientId;
    private final Listener listener;
    private volatile boolean reachable = true;

    MemoryStore(MemoryServer server, String clientId, Listener listener) {
        this.clientId = clientId;
        this.server = server;
        this.listener = listener;
    }

    void setReachable(boolean reachable) {
        this.reachable = reachable;
    }

    @Override
    public Scheduler scheduler() {
        return server.clock;
    }

    @Override
    public CompletableFuture<Answer> acquire(Request request) {
        return call(() -> server.table.acquire(request, listener));
    }

    @Override
    public CompletableFuture<Boolean> renew(Renewal renewal) {
        return call(() -> server.table.renew(renewal));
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
    public CompletableFuture<OptionalLong> mark(String name) {
        return call(() -> server.table.mark(name));
    }

    @Override
    public CompletableFuture<Boolean> raiseMark(String name, String id, long value, long keepMillis) {
        return call(() -> server.table.raiseMark(name, id, value, keepMillis));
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
