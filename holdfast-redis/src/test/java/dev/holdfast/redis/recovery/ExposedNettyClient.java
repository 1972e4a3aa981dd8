package dev.holdfast.redis.recovery;

import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A user's Lettuce client, whose Netty customizer gives a test the channels and the I/O thread of a Holdfast client. */
final class ExposedNettyClient implements AutoCloseable {
    private final CompletableFuture<EventLoop> ioThread = new CompletableFuture<>();
    private final ClientResources resources;
    private final RedisClient lettuce;

    ExposedNettyClient(Consumer<Channel> onChannel) {
        resources = ClientResources.builder()
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        ioThread.complete(channel.eventLoop());
                        onChannel.accept(channel);
                    }
                })
                .build();
        lettuce = RedisClient.create(resources);
    }

    Holdfast.Builder builder(String uri, String parameters) {
        return HoldfastRedis.builder(lettuce, RedisURI.create(uri), parameters);
    }

    /** Returns the thread of the first channel. */
    EventLoop ioThread() {
        return ioThread.join();
    }

    @Override
    public void close() {
        lettuce.close();
        resources.shutdown().awaitUninterruptibly();
    }
}
