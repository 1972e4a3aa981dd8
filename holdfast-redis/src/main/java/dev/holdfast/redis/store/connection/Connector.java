package dev.holdfast.redis.store.connection;

import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings;
import dev.holdfast.redis.store.config.RedisSettings.Layout;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.redis.store.protocol.Operation;
import dev.holdfast.redis.store.protocol.RespArguments;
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
public final class Connector implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Connector.class);

    private final RedisSettings settings;
    private final AccessSettings access;
    private final IoThreads threads;
    private final EventExecutor ioThread;
    private final Dialler dialler;
    private final RedisClient client;

    /** {@code onDeath} is run by the I/O thread if that ends before it is closed, and again for as long as it throws. */
    public Connector(RedisSettings settings, AccessSettings access, Runnable onDeath) {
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

    public RedisSettings settings() {
        return settings;
    }

    /** Returns the thread on which every connection runs. */
    public EventExecutor ioThread() {
        return ioThread;
    }

    public Dialler dialler() {
        return dialler;
    }

    public boolean hasDied() {
        return threads.hasDied();
    }

    /** Says why nothing can be sent any more. */
    public String whyEnded() {
        return hasDied() ? "the I/O thread of the Redis store has died, and is being replaced" : "the client is closed";
    }

    public void refuse(Operation<?> operation) {
        operation.fail(new NotSentException(whyEnded(), null));
    }

    public ErrorTranslator failures(ServerAddress server) {
        return new ErrorTranslator(settings, access, server, false);
    }

    public ErrorTranslator sentinelFailures(ServerAddress sentinel) {
        return new ErrorTranslator(settings, access, sentinel, true);
    }

    public CompletableFuture<StatefulRedisConnection<String, String>> connect(ServerAddress server) {
        CompletableFuture<StatefulRedisConnection<String, String>> opened =
                dialler.open(server, access.server(), settings.database(), client::connectAsync);
        return settings.layout() == Layout.SENTINEL ? opened.thenCompose(fresh -> ifMaster(server, fresh)) : opened;
    }

    public CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeTo(ServerAddress server) {
        return dialler.open(server, access.server(), settings.database(), client::connectPubSubAsync);
    }

    public CompletableFuture<StatefulRedisConnection<String, String>> connectSentinel(ServerAddress sentinel) {
        return dialler.open(sentinel, sentinelLogin(sentinel), 0, client::connectAsync);
    }

    public CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeToSentinel(
            ServerAddress sentinel) {
        return dialler.open(sentinel, sentinelLogin(sentinel), 0, client::connectPubSubAsync);
    }

    /** Sends one command on a connection that no pipeline has yet. It fails as Lettuce does. */
    public CompletableFuture<List<Object>> ask(
            StatefulConnection<String, String> connection, String name, String... words) {
        var command = RespArguments.command(CommandType.valueOf(name), List.of(new RespArguments(words)));
        var limit = ioThread.schedule(
                () -> command.completeExceptionally(new RedisCommandTimeoutException()),
                settings.timeout().toNanos(),
                TimeUnit.NANOSECONDS);
        connection.dispatch(command);
        return command.whenComplete((reply, failure) -> limit.cancel(false));
    }

    /** Sends one command on a connection of its own. */
    public CompletableFuture<List<Object>> askOnce(ServerAddress server, String name, String... words) {
        ErrorTranslator failures = failures(server);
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
            ServerAddress server, StatefulRedisConnection<String, String> connection) {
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

    private RedisURI sentinelLogin(ServerAddress sentinel) {
        return access.sentinels().get(settings.seeds().indexOf(sentinel));
    }
}
