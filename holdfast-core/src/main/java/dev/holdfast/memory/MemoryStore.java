package dev.holdfast.memory;

import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.spi.Renewal;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Scheduler;
import dev.holdfast.spi.Store;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One client's link to a {@link MemoryServer}. A test can cut it. */
final class MemoryStore implements Store {
    final MemoryServer server;

    private final Listener listener;
    private volatile boolean reachable = true;

    MemoryStore(MemoryServer server, Listener listener) {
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
        return call(() -> server.table.release(name, id, false));
    }

    @Override
    public CompletableFuture<Boolean> revoke(String name, String id) {
        return call(() -> server.table.release(name, id, true));
    }

    @Override
    public CompletableFuture<Optional<Holder>> holder(String name) {
        return call(() -> server.table.holder(name));
    }

    @Override
    public void close() {
        server.leave();
    }

    private <T> CompletableFuture<T> call(Supplier<T> operation) {
        return reachable
                ? CompletableFuture.completedFuture(operation.get())
                : CompletableFuture.failedFuture(new NotSentException("a test has cut the link", null));
    }
}
