package dev.holdfast.spring.autoconfigure;

import static dev.holdfast.spring.autoconfigure.RedisTarget.withParameter;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import dev.holdfast.spi.StoreUri;
import io.lettuce.core.SslOptions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Finds the store: {@code holdfast.uri}, else the application's connection factory, else a service connection, else
 * {@code spring.data.redis.*}. The factory leads because it is what the application really uses, however it was set up.
 */
final class StoreLocator {
    private static final String FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";

    private final ApplicationContext context;
    private final HoldfastProperties properties;

    StoreLocator(ApplicationContext context, HoldfastProperties properties) {
        this.context = context;
        this.properties = properties;
    }

    Holdfast.Builder builder() {
        String uri = properties.uri();
        if (uri != null && !uri.isBlank()) {
            return new StoreUri(uri).scheme().startsWith("redis")
                    ? redis(uri.strip(), ownTls())
                    : Holdfast.builder().uri(uri);
        }
        if (context.getEnvironment().containsProperty("holdfast.url")) {
            throw new ConfigurationException("There is no property holdfast.url. Write holdfast.uri.");
        }
        RedisTarget target = applicationRedis().secure(ownTls());
        return redis(target.uri(), target.tls());
    }

    private RedisTarget applicationRedis() {
        DataRedisSettings settings = DataRedisSettings.of(context.getEnvironment());
        if (ClassUtils.isPresent(FACTORY, context.getClassLoader())) {
            ConnectionFactories factories = new ConnectionFactories(context);
            Optional<RedisTarget> target = factories.target(
                    () -> service(settings).map(RedisTarget::tls).orElseGet(() -> settings.tls(context)));
            if (target.isPresent()) {
                return target.get();
            }
            if (factories.exist()
                    && !settings.namesAServer()
                    && service(settings).isEmpty()) {
                // Were there a Redis on every host, the default would give each instance locks of its own.
                throw new ConfigurationException("Holdfast cannot tell which Redis the application uses: its connection"
                        + " factory is neither Lettuce's nor Jedis's, or there are several and none is primary."
                        + " Set holdfast.uri.");
            }
        }
        return service(settings).orElseGet(() -> settings.target(context));
    }

    private Optional<RedisTarget> service(DataRedisSettings settings) {
        return ServiceConnection.find(context).map(found -> found.target(settings, context));
    }

    private @Nullable SslOptions ownTls() {
        String bundle = properties.redis().sslBundle();
        return bundle != null && StringUtils.hasText(bundle) ? SslBundleOptions.named(bundle, context) : null;
    }

    private Holdfast.Builder redis(String address, @Nullable SslOptions tls) {
        HoldfastProperties.Redis redis = properties.redis();
        String uri = withParameter(address, "prefix", redis.prefix());
        uri = withParameter(uri, "interop", StringUtils.hasText(redis.interop()) ? redis.interop() : null);
        uri = withParameter(
                uri, "timeout", redis.timeout() == null ? null : redis.timeout().toMillis() + "ms");
        uri = withParameter(uri, "replicas", redis.replicas());
        uri = withParameter(uri, "sharded", redis.sharded());
        return tls == null ? Holdfast.builder().uri(uri) : HoldfastRedis.builder(uri, tls);
    }
}
