package dev.holdfast.jdbc.store;

import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A thread and a connection for the history alone, so that no lock call waits for it. Both are taken at the first use,
 * and the connection goes back after a while without any.
 */
final class HistoryConnection implements AutoCloseable {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(90);

    private final Connections.Source source;
    private final Duration timeout;
    private final ThreadPoolExecutor thread;

    private volatile @Nullable Connections connections;

    HistoryConnection(Connections.Source source, Duration timeout) {
        this.source = source;
        this.timeout = timeout;
        Threads factory = new Threads("jdbc-history");
        thread = new ThreadPoolExecutor(
                1,
                1,
                IDLE_NANOS,
                TimeUnit.NANOSECONDS,
                new LinkedBlockingQueue<>(100),
                work -> factory.newThread(() -> {
                    try {
                        work.run();
                    } finally {
                        giveBack();
                    }
                }));
        thread.allowCoreThreadTimeOut(true);
    }

    <T> CompletableFuture<T> submit(Connections.Work<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            thread.execute(() -> run(work, result));
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(
                    new NotSentException(thread.isShutdown() ? "the client is closed" : "too many calls wait", null));
        }
        return result;
    }

    @Override
    public void close() {
        thread.shutdown();
        giveBack();
    }

    private <T> void run(Connections.Work<T> work, CompletableFuture<T> result) {
        try {
            if (thread.isShutdown()) {
                throw new NotSentException("the client is closed", null);
            }
            Connections own = connections;
            if (own == null) {
                own = new Connections(source, 1, timeout);
                connections = own;
            }
            result.complete(own.use(work));
        } catch (SQLException | RuntimeException e) {
            result.completeExceptionally(JdbcErrors.of(e));
        } catch (VirtualMachineError e) {
            result.completeExceptionally(e);
        }
    }

    private synchronized void giveBack() {
        Connections own = connections;
        connections = null;
        if (own != null) {
            own.close();
        }
    }
}
