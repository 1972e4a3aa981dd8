package dev.holdfast.redis.store.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.util.Threads;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.SocketAddressResolver;
import io.lettuce.core.resource.ThreadFactoryProvider;
import io.lettuce.core.resource.Transports;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.EventExecutorGroup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The I/O thread and Lettuce's two helpers. Netty lets an {@link Error} end a thread, and never replaces it. So if one
 * of them dies they all end, and the I/O thread's last act is to report that.
 */
final class IoThreads implements AutoCloseable {
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(50);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private final EventLoopGroupProvider io;
    private final EventExecutor ioThread;
    private final EventExecutorGroup events;
    private final ClientResources resources;

    private volatile boolean closed;
    private volatile boolean died;

    /** {@code onDeath} may block, and is run again for as long as it throws. */
    IoThreads(@Nullable ClientResources network, SocketAddressResolver resolver, Runnable onDeath) {
        ThreadFactoryProvider ioThreads = pool -> threadFactory(pool, onDeath);
        ThreadFactoryProvider helpers = pool -> threadFactory(pool, this::endIoThread);
        io = new DefaultEventLoopGroupProvider(1, ioThreads);
        // The provider keeps one group of a kind, so this is the thread that Lettuce will be given.
        ioThread = io.allocate(Transports.eventLoopGroupClass()).next();
        events = new DefaultEventExecutorGroup(1, helpers.getThreadFactory("lettuce-events"));
        ClientResources.Builder builder = ClientResources.builder()
                .threadFactoryProvider(helpers)
                .eventLoopGroupProvider(io)
                .eventExecutorGroup(events)
                .socketAddressResolver(resolver)
                .nettyCustomizer(new ChannelSetup(network == null ? null : network.nettyCustomizer()))
                .commandLatencyRecorder(CommandLatencyRecorder.disabled());
        if (network != null) {
            builder.addressResolverGroup(network.addressResolverGroup());
        }
        resources = builder.build();
    }

    EventExecutor ioThread() {
        return ioThread;
    }

    ClientResources resources() {
        return resources;
    }

    boolean hasDied() {
        return died;
    }

    /** Notes that the threads are about to be ended on purpose. */
    void expectEnd() {
        closed = true;
    }

    @Override
    public void close() {
        closed = true;
        if (died) {
            // A loop that dies leaves its sockets open.
            channels.forEach(this::closeSocket);
        }
        var unusedTimer = resources.shutdown(0, 1, SECONDS);
        var unusedIo = io.shutdown(0, 1, SECONDS);
        // The provider leaves the thread running if Lettuce has not given it back, as after a shutdown that timed out.
        endIoThread();
        var unusedEvents = events.shutdownGracefully(0, 1, SECONDS);
        threads.forEach(Threads::join);
    }

    /** It tries only once. Netty 4.2 does not take the dead thread for the channel's own, and may refuse. */
    private void closeSocket(Channel channel) {
        channels.remove(channel);
        if (channel.unsafe() instanceof AbstractNioChannel.NioUnsafe nio) {
            try {
                nio.ch().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        } else {
            channel.unsafe().closeForcibly();
        }
    }

    private void endIoThread() {
        var unused = ioThread.shutdownGracefully(0, 1, SECONDS);
    }

    private ThreadFactory threadFactory(String pool, Runnable onDeath) {
        ThreadFactory netty = new DefaultThreadFactory("holdfast-" + pool, true);
        return task -> {
            Thread thread = netty.newThread(() -> {
                try {
                    task.run();
                } finally {
                    if (!closed) {
                        died = true;
                        runUntilDone(onDeath);
                    }
                }
            });
            threads.add(thread);
            return thread;
        };
    }

    /** The heap may still be full, so this loop allocates nothing. */
    private static void runUntilDone(Runnable task) {
        while (true) {
            try {
                task.run();
                return;
            } catch (Throwable notYet) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private final class ChannelSetup implements NettyCustomizer {
        private final @Nullable NettyCustomizer users;

        ChannelSetup(@Nullable NettyCustomizer users) {
            this.users = users;
        }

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
            // Closing must discard what is unsent, which would otherwise reach Redis after its resend.
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
            channel.pipeline().addLast(new DeferredConnect());
            channels.add(channel);
            var unused = channel.closeFuture().addListener(ended -> channels.remove(channel));
        }
    }

    /**
     * Lettuce starts to connect on the events thread, and only then listens for the outcome. A refusal that came sooner
     * would lose its cause, such as a wrong password. So the connect waits for that thread's next task.
     */
    private final class DeferredConnect extends ChannelOutboundHandlerAdapter {
        @Override
        public void connect(
                ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
            events.execute(() -> {
                var unused = context.connect(remote, local, promise);
            });
        }
    }
}
