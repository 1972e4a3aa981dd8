/**
 * The Redis store. With it, {@link dev.holdfast.Holdfast#connect} takes Redis URIs. {@link
 * dev.holdfast.redis.HoldfastRedis} is for what a URI cannot say.
 */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Their manifests fix these names.
module dev.holdfast.redis {
    requires transitive dev.holdfast;
    requires transitive lettuce.core;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.resolver;
    requires io.netty.transport;
    requires jdk.unsupported; // For Netty 4.1, which has no descriptor to ask for it.
    requires org.reactivestreams;
    requires org.slf4j;
    requires reactor.core;

    exports dev.holdfast.redis;

    provides dev.holdfast.spi.StoreProvider with
            dev.holdfast.redis.store.RedisStoreProvider;
}
