package dev.holdfast.redis.store.config;

import dev.holdfast.spi.StoreUri;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.resource.ClientResources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to be let in, from a URI or from the user's own Lettuce client.
 *
 * @param server the credentials and TLS mode for every data node; its host does not count
 * @param sentinels the same for each Sentinel, in the order of the settings' seeds
 * @param network the user's resources, whose ways to resolve addresses and set up channels are followed
 * @param secrets what no message may show
 */
public record AccessSettings(
        RedisURI server,
        List<RedisURI> sentinels,
        SslOptions ssl,
        @Nullable ClientResources network,
        List<String> secrets) {

    public static AccessSettings of(StoreUri uri, RedisSettings settings, @Nullable SslOptions given) {
        TlsFiles tls = settings.tls();
        if (given != null && tls == null) {
            throw StoreUri.malformed(
                    "TLS options were given, but its scheme has no TLS",
                    "Use " + settings.layout().scheme(true) + "://");
        }
        if (given != null && tls != null && tls.namesFiles()) {
            throw StoreUri.malformed("it names TLS files, and TLS options were given too", "Keep one of the two");
        }
        String sentinelUser = uri.parameter("sentinelUser").orElse("");
        String sentinelPassword = uri.parameter("sentinelPassword").orElse("");
        if (!sentinelUser.isEmpty() && uri.parameter("sentinelPassword").isEmpty()) {
            throw StoreUri.malformed("it has a sentinelUser but no sentinelPassword", "Give both");
        }
        RedisURI sentinel = login(sentinelUser, sentinelPassword, tls != null);
        return new AccessSettings(
                login(uri.user(), uri.password(), tls != null),
                settings.seeds().stream().map(seed -> sentinel).toList(),
                given != null ? given : tls == null ? SslOptions.create() : tls.options(settings.timeout()),
                null,
                List.of(uri.password(), sentinelPassword));
    }

    /** Returns a server's words without any password that it echoed. */
    public String conceal(String text) {
        String concealed = text;
        for (String secret : secrets) {
            concealed = secret.isEmpty() ? concealed : concealed.replace(secret, "***");
        }
        return concealed;
    }

    @Override
    public String toString() {
        return "Access";
    }

    private static RedisURI login(String user, String password, boolean tls) {
        RedisURI login = RedisURI.Builder.redis("unused").withSsl(tls).build();
        boolean anonymous = user.isEmpty() && password.isEmpty();
        login.setCredentialsProvider(
                new StaticCredentialsProvider(user.isEmpty() ? null : user, anonymous ? null : password.toCharArray()));
        return login;
    }
}
