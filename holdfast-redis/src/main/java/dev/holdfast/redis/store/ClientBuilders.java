package dev.holdfast.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.redis.store.config.AccessSettings;
import dev.holdfast.redis.store.config.RedisSettings.Layout;
import dev.holdfast.redis.store.config.ServerAddress;
import dev.holdfast.spi.StoreUri;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.net.URLEncoder;
import java.util.List;

/** Makes builders whose {@link AccessSettings} does not come from a URI. Public only for {@code HoldfastRedis}. */
public final class ClientBuilders {

    private ClientBuilders() {}

    /** Returns one that takes all but the TLS options from {@code uri}. */
    public static Holdfast.Builder withTls(String uri, SslOptions tls) {
        requireNonNull(tls, "tls");
        return new ClientBuilder()
                .provider(new RedisStoreProvider((parsed, settings) -> AccessSettings.of(parsed, settings, tls)))
                .uri(uri);
    }

    /** Returns one that connects to a server or to Sentinels as {@code client} would. */
    public static Holdfast.Builder like(RedisClient client, RedisURI uri, String parameters) {
        String database = "/" + uri.getDatabase() + "?";
        if (uri.getSentinels().isEmpty()) {
            return borrow(client, uri, Layout.SINGLE, List.of(uri), database, parameters);
        }
        String master = URLEncoder.encode(String.valueOf(uri.getSentinelMasterId()), UTF_8);
        String rest = database + "master=" + master.replace("+", "%20") + "&";
        return borrow(client, uri, Layout.SENTINEL, uri.getSentinels(), rest, parameters);
    }

    /** Returns one that connects to a cluster as {@code client} would. */
    public static Holdfast.Builder like(RedisClusterClient client, List<RedisURI> seeds, String parameters) {
        if (seeds.isEmpty()) {
            throw new ConfigurationException("The list of seeds is empty. Give at least one node of the cluster.");
        }
        return borrow(client, seeds.get(0), Layout.CLUSTER, List.copyOf(seeds), "?", parameters);
    }

    private static Holdfast.Builder borrow(
            AbstractRedisClient client,
            RedisURI login,
            Layout layout,
            List<RedisURI> seeds,
            String rest,
            String parameters) {
        if (seeds.stream().anyMatch(seed -> seed.getHost() == null)) {
            throw new ConfigurationException("The RedisURI names no host. Unix sockets are not supported; use TCP.");
        }
        String hosts = seeds.stream().map(seed -> addressOf(seed).toString()).collect(joining(","));
        String uri = layout.scheme(login.isSsl()) + "://" + hosts + rest + parameters.replaceFirst("^\\?", "");
        return new ClientBuilder()
                .provider(new RedisStoreProvider((parsed, settings) -> {
                    refuseClientParameters(parsed);
                    List<RedisURI> sentinels = settings.seeds().stream()
                            .map(address -> seeds.stream()
                                    .filter(seed -> addressOf(seed).equals(address))
                                    .findFirst()
                                    .orElseThrow(() -> new ConfigurationException("This builder takes its servers"
                                            + " from a Lettuce client. Do not give it a URI as well.")))
                            .toList();
                    SslOptions ssl = client.getOptions().getSslOptions();
                    return new AccessSettings(login, sentinels, ssl, client.getResources(), List.of());
                }))
                .uri(uri);
    }

    private static ServerAddress addressOf(RedisURI uri) {
        return new ServerAddress(uri.getHost().replaceAll("[\\[\\]]", ""), uri.getPort());
    }

    private static void refuseClientParameters(StoreUri uri) {
        for (String name : List.of("tlsCa", "tlsCert", "sentinelUser", "sentinelPassword")) {
            if (uri.parameter(name).isPresent()) {
                throw new ConfigurationException("The parameter " + name
                        + " does not go with a Lettuce client. Set it on that client or on its RedisURI.");
            }
        }
    }
}
