package dev.holdfast.redis.store;

import dev.holdfast.redis.store.RedisSettings.Layout;
import dev.holdfast.spi.NotSentException;
import dev.holdfast.util.Futures;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.netty.util.concurrent.EventExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections through a Lettuce client of our own, all on one I/O thread. */
final class Connector implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Connector.class);

    private final RedisSettings settings;
    private final Access access;
    private final IoThreads threads;
    private final EventExecutor ioThread;
    private final Dialler dialler;
    private final RedisClient client;

    /** {@code onDeath} is run by the I/O thread if that ends before it is closed, and again for as long as it throws. */
    Connector(RedisSettings settings, Access access, Runnable onDeath) {
        this.settings = settings;
        this.access = access;
        threads = new IoThreads(access.network(), Dialler.AS_CHOSEN, onDeath);
        ioThread = threads.ioThread();
        dialler = new Dialler(settings, access, threads);
        client = RedisClient.create(threads.resources());
        client.setOptions(LettuceOptions.of(access.ssl(), settings.timeout()));
    }

    /** Closes a connection, unless Lettuce has done so, in which case it would log a warning. */
    static void hangUp(StatefulConnection<String, String> connection) {
        if (!(connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed())) {
            var unused = connection.closeAsync();
        }
    }

    RedisSettings settings() {
        return settings;
    }

    /** Returns the thread on which every connection runs. */
    EventExecutor ioThread() {
        return ioThread;
    }

    Dialler dialler() {
        return dialler;
    }

    boolean hasDied() {
        return threads.hasDied();
    }

    /** Says why nothing can be sent any more. */
    String whyEnded() {
        return hasDied() ? "the I/O thread of the Redis store has died, and is being replaced" : "the client is closed";
    }

    void refuse(Operation<?> operation) {
        operation.fail(new NotSentException(whyEnded(), null));
    }

    Failures failures(Address server) {
        return new Failures(settings, access, server, false);
    }

    Failures sentinelFailures(Address sentinel) {
        return new Failures(settings, access, sentinel, true);
    }

    CompletableFuture<StatefulRedisConnection<String, String>> connect(Address server) {
        CompletableFuture<StatefulRedisConnection<String, String>> opened =
                dialler.open(server, access.server(), settings.database(), client::connectAsync);
        return settings.layout() == Layout.SENTINEL ? opened.thenCompose(fresh -> ifMaster(server, fresh)) : opened;
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeTo(Address server) {
        return dialler.open(server, access.server(), settings.database(), client::connectPubSubAsync);
    }

    CompletableFuture<StatefulRedisConnection<String, String>> connectSentinel(Address sentinel) {
        return dialler.open(sentinel, sentinelLogin(sentinel), 0, client::connectAsync);
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeToSentinel(Address sentinel) {
        return dialler.open(sentinel, sentinelLogin(sentinel), 0, client::connectPubSubAsync);
    }

    /** Sends one command on a connection that no pipeline has yet. It fails as Lettuce does. */
    CompletableFuture<List<Object>> ask(StatefulConnection<String, String> connection, String name, String... words) {
        var command = Call.command(CommandType.valueOf(name), List.of(new Words(words)));
        var limit = ioThread.schedule(
                () -> command.completeExceptionally(new RedisCommandTimeoutException()),
                settings.timeout().toNanos(),
                TimeUnit.NANOSECONDS);
        connection.dispatch(command);
        return command.whenComplete((reply, failure) -> limit.cancel(false));
    }

    /** Sends one command on a connection of its own. */
    CompletableFuture<List<Object>> askOnce(Address server, String name, String... words) {
        Failures failures = failures(server);
        return connect(server)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(failures.ofConnect(failure)))
                .thenCompose(connection -> ask(connection, name, words).handle((reply, failure) -> {
                    hangUp(connection);
                    if (failure != null) {
                        throw failures.ofCommand(failure, name);
                    }
                    return reply;
                }));
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        threads.expectEnd();
        try {
            if (!hasDied()) {
                client.shutdownAsync(0, 1, TimeUnit.SECONDS).get(1, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (ExecutionException | TimeoutException e) {
            log.debug("The connections did not close in order; they end with their thread", e);
        }
        dialler.close();
        threads.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Sentinels may name a server that has since been demoted. One that does not allow the question is believed. */
    private CompletableFuture<StatefulRedisConnection<String, String>> ifMaster(
            Address server, StatefulRedisConnection<String, String> connection) {
        return ask(connection, "ROLE").handle((role, failure) -> {
            if (failure == null
                    ? role.indexOf("master") == 0
                    : Futures.unwrap(failure) instanceof RedisCommandExecutionException) {
                return connection;
            }
            hangUp(connection);
            throw failure == null
                    ? failures(server).unavailable("is not a master, though the Sentinels name it", null)
                    : failures(server).ofConnect(failure);
        });
    }

    private RedisURI sentinelLogin(Address sentinel) {
        return access.sentinels().get(settings.seeds().indexOf(sentinel));
    }
}
