package dev.holdfast.spring.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.ConfigurationException;
import io.lettuce.core.SslOptions;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The application's Redis, from whichever source, on its way to becoming a store URI. */
final class RedisTarget {
    private final String layout;
    private final String location;
    private String credentials = "";
    private @Nullable SslOptions tls;

    private RedisTarget(String layout, List<String> nodes, String rest) {
        if (nodes.isEmpty()) {
            throw new ConfigurationException("The application's Redis settings list no nodes. Set spring.data.redis."
                    + layout.substring(1) + ".nodes.");
        }
        this.layout = layout;
        this.location = String.join(",", nodes) + rest;
    }

    static RedisTarget standalone(String node, int database) {
        return new RedisTarget("", List.of(node), "/" + database);
    }

    static RedisTarget cluster(List<String> nodes) {
        return new RedisTarget("-cluster", nodes, "");
    }

    static RedisTarget sentinel(
            List<String> nodes,
            int database,
            @Nullable String master,
            @Nullable String sentinelUser,
            @Nullable String sentinelPassword) {
        if (master == null || master.isBlank()) {
            throw new ConfigurationException(
                    "The application's Sentinel settings name no master. Set spring.data.redis.sentinel.master.");
        }
        String rest = withParameter("/" + database, "master", master);
        if (StringUtils.hasLength(sentinelPassword)) {
            rest = withParameter(rest, "sentinelUser", sentinelUser);
            rest = withParameter(rest, "sentinelPassword", sentinelPassword);
        }
        return new RedisTarget("-sentinel", nodes, rest);
    }

    /** Spring writes an IPv6 address with or without brackets. */
    static String node(String host, Object port) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Adds a parameter to a store URI, if it has a value. */
    static String withParameter(String uri, String name, @Nullable Object value) {
        if (value == null) {
            return uri;
        }
        // A ? before the last @ is part of the password.
        boolean hasQuery = uri.indexOf('?', uri.lastIndexOf('@') + 1) >= 0;
        return uri + (hasQuery ? "&" : "?") + name + "=" + encode(value.toString());
    }

    /** As in Spring Data Redis, a user without a password does not log in. */
    RedisTarget login(@Nullable String user, @Nullable String password) {
        if (password != null && !password.isEmpty()) {
            credentials = (user == null ? "" : encode(user)) + ":" + encode(password) + "@";
        }
        return this;
    }

    /** Turns TLS on if there are options. Nothing turns it off again. */
    RedisTarget secure(@Nullable SslOptions options) {
        if (options != null) {
            tls = options;
        }
        return this;
    }

    @Nullable
    SslOptions tls() {
        return tls;
    }

    boolean isDefaultServer() {
        return location.startsWith("localhost:6379/");
    }

    String uri() {
        return (tls == null ? "redis" : "rediss") + layout + "://" + credentials + location;
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
