package dev.holdfast.redis;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.store.ClientBuilders;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.List;

/**
 * Builders for what a URI cannot say: TLS material that is not in PEM files, and a Lettuce client of your own.
 *
 * <p>Holdfast connects as your client would: with its credentials provider, TLS options, address resolvers and Netty
 * customizer. But it opens its own connections on its own thread, so that your traffic cannot delay a renewal. It never
 * closes your client or changes its options.
 *
 * <p>No method here reaches Redis. The builder's {@link Holdfast.Builder#build() build()} does, and it is there that a
 * malformed URI or parameter, a refused login or a server that does not answer is reported.
 */
public final class HoldfastRedis {

    private HoldfastRedis() {}

    /**
     * Returns a builder for a {@code rediss}, {@code rediss-sentinel} or {@code rediss-cluster} URI. With another scheme,
     * or with a URI that also names TLS files, {@code build()} throws {@link ConfigurationException}.
     */
    public static Holdfast.Builder builder(String uri, SslOptions tls) {
        return ClientBuilders.withTls(uri, tls);
    }

    /**
     * Returns a builder for the server, or the master behind Sentinels, that {@code uri} names.
     *
     * @throws ConfigurationException if {@code uri} names a Unix socket
     */
    public static Holdfast.Builder builder(RedisClient client, RedisURI uri) {
        return builder(client, uri, "");
    }

    /**
     * Like {@link #builder(RedisClient, RedisURI)}, with settings.
     *
     * @param parameters as in a URI, such as {@code prefix=orders:&replicas=1}; {@code build()} refuses those for TLS
     *     and credentials, which come from the client
     * @throws ConfigurationException if {@code uri} names a Unix socket
     */
    public static Holdfast.Builder builder(RedisClient client, RedisURI uri, String parameters) {
        return ClientBuilders.like(client, uri, parameters);
    }

    /**
     * Returns a builder for a cluster.
     *
     * @param seeds those that the client was created with, which it does not reveal; the first has the credentials
     * @throws ConfigurationException if there is no seed, or one names a Unix socket
     */
    public static Holdfast.Builder builder(RedisClusterClient client, List<RedisURI> seeds) {
        return builder(client, seeds, "");
    }

    /**
     * Like {@link #builder(RedisClusterClient, List)}, with settings.
     *
     * @param parameters as for {@link #builder(RedisClient, RedisURI, String)}
     * @throws ConfigurationException if there is no seed, or one names a Unix socket
     */
    public static Holdfast.Builder builder(RedisClusterClient client, List<RedisURI> seeds, String parameters) {
        return ClientBuilders.like(client, seeds, parameters);
    }
}
