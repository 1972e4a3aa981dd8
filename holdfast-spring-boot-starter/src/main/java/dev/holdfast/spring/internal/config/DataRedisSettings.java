package dev.holdfast.spring.internal.config;

import dev.holdfast.ConfigurationException;
import dev.holdfast.spi.StoreUri;
import io.lettuce.core.SslOptions;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/** {@code spring.data.redis.*}, read as Boot reads it. Boot's own class moved in 4, and may be absent there. */
record DataRedisSettings(
        @Nullable String url,
        @Nullable String host,
        @Nullable Integer port,
        int database,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue Ssl ssl,
        @Nullable Sentinel sentinel,
        @Nullable Nodes cluster,
        @Nullable Nodes masterreplica) {

    static final String PREFIX = "spring.data.redis";

    static DataRedisSettings of(Environment environment, String prefix) {
        return Binder.get(environment).bindOrCreate(prefix, DataRedisSettings.class);
    }

    static ConfigurationException staticReplicas() {
        return new ConfigurationException("The application lists a Redis master and its replicas, but locks need the"
                + " master alone. Set holdfast.uri to it.");
    }

    boolean namesAServer() {
        return url != null || host != null || port != null || sentinel != null || cluster != null;
    }

    RedisTarget target(BeanFactory beans) {
        StoreUri parsed = parsedUrl();
        RedisTarget target = servers(parsed).secure(tls(beans));
        return parsed == null ? target.login(username, password) : target.login(parsed.user(), parsed.password());
    }

    /** Returns null if the properties do not ask for TLS. */
    @Nullable
    SslOptions tls(BeanFactory beans) {
        String bundle = ssl.bundle();
        boolean enabled = Objects.requireNonNullElse(ssl.enabled(), bundle != null);
        if (enabled && bundle != null && !bundle.isEmpty()) {
            return SslBundleOptions.named(bundle, beans);
        }
        StoreUri parsed = parsedUrl();
        return enabled || (parsed != null && parsed.scheme().equals("rediss")) ? SslOptions.create() : null;
    }

    /** The settings hold passwords. */
    @Override
    public String toString() {
        return PREFIX;
    }

    private RedisTarget servers(@Nullable StoreUri parsed) {
        int number = parsed == null ? database : parsed.path().isEmpty() ? 0 : Integer.parseInt(parsed.path());
        if (sentinel != null) {
            return RedisTarget.sentinel(
                    nodes(sentinel.nodes()), number, sentinel.master(), sentinel.username(), sentinel.password());
        }
        if (cluster != null) {
            return RedisTarget.cluster(nodes(cluster.nodes()));
        }
        if (masterreplica != null) {
            throw staticReplicas();
        }
        String node = parsed != null
                ? parsed.hosts()
                : RedisTarget.node(host == null ? "localhost" : host, Objects.requireNonNullElse(port, 6379));
        return RedisTarget.standalone(node, number);
    }

    private @Nullable StoreUri parsedUrl() {
        if (url == null) {
            return null;
        }
        StoreUri parsed = url.matches("(?s)rediss?://.+") ? new StoreUri(url) : null;
        if (parsed == null || !parsed.path().matches("\\d{0,9}")) {
            throw new ConfigurationException(
                    "spring.data.redis.url is malformed. Write it as redis://[user:password@]host:6379[/database],"
                            + " or with rediss:// for TLS.");
        }
        return parsed;
    }

    private static List<String> nodes(List<String> given) {
        return given.stream()
                .map(node -> {
                    int colon = node.lastIndexOf(':');
                    return colon < 0 ? node : RedisTarget.node(node.substring(0, colon), node.substring(colon + 1));
                })
                .toList();
    }

    record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

    record Nodes(@DefaultValue List<String> nodes) {}

    record Sentinel(
            @Nullable String master,
            @DefaultValue List<String> nodes,
            @Nullable String username,
            @Nullable String password) {}
}
