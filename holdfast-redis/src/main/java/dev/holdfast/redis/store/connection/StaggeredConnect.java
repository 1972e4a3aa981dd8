package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.api.StatefulConnection;
import io.netty.util.concurrent.EventExecutor;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Connects to the first of a host's addresses that works. Each has a head start, which ends early if it fails. */
final class StaggeredConnect<C extends StatefulConnection<String, String>> {
    private static final long HEAD_START_MILLIS = 250;

    private final List<SocketAddress> addresses;
    private final Function<SocketAddress, CompletableFuture<C>> dialler;
    private final EventExecutor ioThread;
    private final CompletableFuture<C> winner = new CompletableFuture<>();

    // The rest belongs to the I/O thread.
    private int started;
    private int failed;
    private @Nullable Throwable mostInformative;

    StaggeredConnect(
            List<SocketAddress> addresses,
            Function<SocketAddress, CompletableFuture<C>> dialler,
            EventExecutor ioThread) {
        this.addresses = addresses;
        this.dialler = dialler;
        this.ioThread = ioThread;
    }

    CompletableFuture<C> run() {
        ioThread.execute(() -> start(0));
        return winner;
    }

    private void start(int index) {
        if (index != started || index == addresses.size() || winner.isDone()) {
            return;
        }
        started++;
        var unused = CompletableFuture.completedFuture(addresses.get(index))
                .thenCompose(dialler)
                .whenCompleteAsync(this::ended, ioThread);
        if (started < addresses.size()) {
            var unusedTimer = ioThread.schedule(() -> start(index + 1), HEAD_START_MILLIS, MILLISECONDS);
        }
    }

    private void ended(C connection, @Nullable Throwable failure) {
        if (failure == null) {
            if (!winner.complete(connection)) {
                Connector.hangUp(connection);
            }
            return;
        }
        if (mostInformative == null
                || (ErrorTranslator.foundNobody(mostInformative) && !ErrorTranslator.foundNobody(failure))) {
            mostInformative = failure;
        }
        if (++failed == addresses.size()) {
            winner.completeExceptionally(mostInformative);
        } else {
            start(started);
        }
    }
}
