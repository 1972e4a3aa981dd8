package dev.holdfast.redis.store;

import dev.holdfast.redis.store.RedisSettings.Layout;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Threads;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.lettuce.core.resource.Transports;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.EventExecutorGroup;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections through a Lettuce client of our own, all on one I/O thread. */
final class Connector implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Connector.class);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final EventLoopGroupProvider io;
    private final EventExecutorGroup events;
    private final ClientResources resources;
    private final RedisClient client;
    private final RedisSettings settings;
    private final Access access;
    private final EventExecutor ioThread;
    private final HostLookups lookups;

    Connector(RedisSettings settings, Access access) {
        this.settings = settings;
        this.access = access;
        ThreadFactoryProvider factories = this::threadFactory;
        io = new DefaultEventLoopGroupProvider(1, factories);
        // The provider keeps one group of a kind, so this is the thread that Lettuce will be given.
        ioThread = io.allocate(Transports.eventLoopGroupClass()).next();
        lookups = new HostLookups(this::resolve, ioThread, settings.timeout());
        events = new DefaultEventExecutorGroup(1, threadFactory("lettuce-events"));
        ClientResources.Builder builder = ClientResources.builder()
                .threadFactoryProvider(factories)
                .eventLoopGroupProvider(io)
                .eventExecutorGroup(events)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled());
        ClientResources network = access.network();
        if (network != null) {
            builder.socketAddressResolver(network.socketAddressResolver())
                    .addressResolverGroup(network.addressResolverGroup());
        }
        resources = builder.nettyCustomizer(new AbruptClose(network == null ? null : network.nettyCustomizer()))
                .build();
        client = RedisClient.create(resources);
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

    Failures failures(Address server) {
        return new Failures(settings, access, server, false);
    }

    Failures sentinelFailures(Address sentinel) {
        return new Failures(settings, access, sentinel, true);
    }

    CompletableFuture<StatefulRedisConnection<String, String>> connect(Address server) {
        CompletableFuture<StatefulRedisConnection<String, String>> opened =
                open(server, access.server(), settings.database(), client::connectAsync);
        return settings.layout() == Layout.SENTINEL ? opened.thenCompose(fresh -> ifMaster(server, fresh)) : opened;
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeTo(Address server) {
        return open(server, access.server(), settings.database(), client::connectPubSubAsync);
    }

    CompletableFuture<StatefulRedisConnection<String, String>> connectSentinel(Address sentinel) {
        return open(sentinel, sentinelLogin(sentinel), 0, client::connectAsync);
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribeToSentinel(Address sentinel) {
        return open(sentinel, sentinelLogin(sentinel), 0, client::connectPubSubAsync);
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
        try {
            client.shutdownAsync(0, 1, TimeUnit.SECONDS).get(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (ExecutionException | TimeoutException e) {
            log.debug("The connections did not close in order; they end with their thread", e);
        }
        var unusedTimer = resources.shutdown(0, 1, TimeUnit.SECONDS);
        var unusedIo = io.shutdown(0, 1, TimeUnit.SECONDS);
        var unusedEvents = events.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        lookups.close();
        threads.forEach(Threads::join);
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

    private <C> CompletableFuture<C> open(
            Address address, RedisURI login, int database, BiFunction<StringCodec, RedisURI, CompletionStage<C>> how) {
        RedisURI uri = RedisURI.Builder.redis(address.host(), address.port())
                .withDatabase(database)
                .withTimeout(settings.timeout())
                .build();
        uri.applySsl(login);
        uri.applyAuthentication(login);
        // Announcing the library costs a round trip on each reconnect, and a command that may be forbidden.
        uri.setLibraryName("");
        uri.setLibraryVersion("");
        return lookups.lookUp(uri.getHost()).thenComposeAsync(found -> how.apply(StringCodec.UTF8, uri), events);
    }

    /** Fills the JVM's cache, because Lettuce may look the name up on the I/O thread, where a stall stops renewals. */
    private void resolve(String host) throws UnknownHostException {
        try {
            var unused = InetAddress.getAllByName(host);
        } catch (UnknownHostException e) {
            // The user's own resolver may know better.
            if (access.network() == null) {
                throw e;
            }
        }
    }

    private ThreadFactory threadFactory(String pool) {
        ThreadFactory netty = new DefaultThreadFactory("holdfast-" + pool, true);
        return task -> {
            Thread thread = netty.newThread(task);
            threads.add(thread);
            return thread;
        };
    }

    /** Makes closing discard what is unsent, which would otherwise reach Redis after its resend. */
    private record AbruptClose(@Nullable NettyCustomizer users) implements NettyCustomizer {
        @Override
        public void afterBootstrapInitialized(Bootstrap bootstrap) {
            if (users != null) {
                users.afterBootstrapInitialized(bootstrap);
            }
        }

        @Override
        public void afterChannelInitialized(Channel channel) {
            if (users != null) {
                users.afterChannelInitialized(channel);
            }
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        }
    }
}
