package dev.holdfast.redis;

import dev.holdfast.spi.Threads;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.EventExecutorGroup;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens connections through a Lettuce client of our own, all on one I/O thread. Lettuce is told never to reconnect,
 * resend or time out: only the engine knows what may be repeated, and how long a lease can wait.
 */
final class Connector implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Connector.class);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CompletableFuture<EventExecutor> ioThread = new CompletableFuture<>();
    private final EventLoopGroupProvider io;
    private final EventExecutorGroup events;
    private final ClientResources resources;
    private final RedisClient client;
    private final RedisURI uri;

    Connector(RedisSettings settings) {
        uri = uriOf(settings);
        Tls tls = settings.tls();
        SslOptions ssl = tls == null ? SslOptions.create() : tls.options(settings.timeout());
        ThreadFactoryProvider factories = this::threadFactory;
        io = new DefaultEventLoopGroupProvider(1, factories);
        events = new DefaultEventExecutorGroup(1, threadFactory("lettuce-events"));
        resources = ClientResources.builder()
                .threadFactoryProvider(factories)
                .eventLoopGroupProvider(io)
                .eventExecutorGroup(events)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        // Closing discards what is unsent, which would otherwise reach Redis after its resend.
                        channel.config().setOption(ChannelOption.SO_LINGER, 0);
                        ioThread.complete(channel.eventLoop());
                    }
                })
                .build();
        client = RedisClient.create(resources);
        client.setOptions(ClientOptions.builder()
                .sslOptions(ssl)
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.create())
                // Every proxy speaks it, and its handshake is one round trip.
                .protocolVersion(ProtocolVersion.RESP2)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(settings.timeout())
                        .tcpNoDelay(true)
                        .keepAlive(true)
                        .build())
                .build());
    }

    CompletableFuture<StatefulRedisConnection<String, String>> connect() {
        return lookUpHost().thenCompose(found -> client.connectAsync(StringCodec.UTF8, uri));
    }

    CompletableFuture<StatefulRedisPubSubConnection<String, String>> connectSubscriber() {
        return lookUpHost().thenCompose(found -> client.connectPubSubAsync(StringCodec.UTF8, uri));
    }

    /** Returns the thread on which every connection runs. Call it only once one has been opened. */
    EventExecutor ioThread() {
        return ioThread.join();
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
        threads.forEach(Threads::join);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fills the JVM's cache, because Lettuce may look the name up on the I/O thread, where a stall stops renewals. */
    private CompletableFuture<InetAddress[]> lookUpHost() {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return InetAddress.getAllByName(uri.getHost());
                    } catch (UnknownHostException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                events);
    }

    private ThreadFactory threadFactory(String pool) {
        ThreadFactory netty = new DefaultThreadFactory("holdfast-" + pool, true);
        return task -> {
            Thread thread = netty.newThread(task);
            threads.add(thread);
            return thread;
        };
    }

    private static RedisURI uriOf(RedisSettings settings) {
        RedisURI.Builder builder = RedisURI.Builder.redis(settings.host(), settings.port())
                .withDatabase(settings.database())
                .withSsl(settings.tls() != null)
                .withTimeout(settings.timeout());
        if (!settings.user().isEmpty()) {
            builder.withAuthentication(settings.user(), settings.password().toCharArray());
        } else if (!settings.password().isEmpty()) {
            builder.withPassword(settings.password().toCharArray());
        }
        RedisURI uri = builder.build();
        // Announcing the library costs a round trip on each reconnect, and a command that may be forbidden.
        uri.setLibraryName("");
        uri.setLibraryVersion("");
        return uri;
    }
}
