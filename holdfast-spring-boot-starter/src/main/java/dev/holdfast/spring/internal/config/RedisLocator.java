package dev.holdfast.spring.internal.config;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import io.lettuce.core.SslOptions;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Finds the application's Redis: its connection factory, else a service connection, else {@code spring.data.redis.*}. The
 * factory leads because it is what the application really uses, however it was set up. This is no bean, because Spring
 * would then load Lettuce's types, which an application on another store may lack.
 */
final class RedisLocator {
    private static final String FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";
    private static final String DEFAULT = "the default, since no setting names a server";

    private final ApplicationContext context;
    private final HoldfastProperties.Redis properties;

    RedisLocator(ApplicationContext context, HoldfastProperties.Redis properties) {
        this.context = context;
        this.properties = properties;
    }

    /** Returns a builder for a Redis that is named outright. */
    Holdfast.Builder builder(String uri) {
        return builder(uri, ownTls());
    }

    /** Returns a builder for the application's Redis. The function makes the full URI from its origin and its address. */
    Holdfast.Builder builder(BinaryOperator<String> choose) {
        ApplicationRedis redis = applicationRedis();
        RedisTarget target = redis.target().secure(ownTls());
        return builder(choose.apply(redis.origin(), target.uri()), target.tls());
    }

    /** Returns the application's Redis, unless that is only the default. */
    Stream<StoreSource> named() {
        return Stream.of(applicationRedis())
                .filter(redis -> !redis.origin().equals(DEFAULT))
                .map(redis -> new StoreSource(redis.origin(), redis.target().uri(), false));
    }

    /** A service connection is there to override the properties. */
    Stream<StoreSource> propertiesUnder(String prefix) {
        return Stream.of(DataRedisSettings.of(context.getEnvironment(), prefix))
                .filter(settings -> settings.namesAServer()
                        && ServiceConnection.find(context).isEmpty())
                .map(settings ->
                        new StoreSource(prefix + ".*", settings.target(context).uri(), false));
    }

    private ApplicationRedis applicationRedis() {
        DataRedisSettings settings = DataRedisSettings.of(context.getEnvironment(), DataRedisSettings.PREFIX);
        if (ClassUtils.isPresent(FACTORY, context.getClassLoader())) {
            ConnectionFactories factories = new ConnectionFactories(context);
            Optional<RedisTarget> target = factories.target(
                    () -> service(settings).map(RedisTarget::tls).orElseGet(() -> settings.tls(context)));
            if (target.isPresent()) {
                boolean named = settings.namesAServer() || !target.get().isDefaultServer();
                return new ApplicationRedis(named ? "the application's RedisConnectionFactory" : DEFAULT, target.get());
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
        return service(settings)
                .map(target -> new ApplicationRedis("a service connection", target))
                .orElseGet(() -> new ApplicationRedis(
                        settings.namesAServer() ? DataRedisSettings.PREFIX + ".*" : DEFAULT, settings.target(context)));
    }

    private Optional<RedisTarget> service(DataRedisSettings settings) {
        return ServiceConnection.find(context).map(found -> found.target(settings, context));
    }

    private @Nullable SslOptions ownTls() {
        String bundle = properties.sslBundle();
        return bundle != null && StringUtils.hasText(bundle) ? SslBundleOptions.named(bundle, context) : null;
    }

    private static Holdfast.Builder builder(String uri, @Nullable SslOptions tls) {
        return tls == null ? Holdfast.builder().uri(uri) : HoldfastRedis.builder(uri, tls);
    }

    private record ApplicationRedis(String origin, RedisTarget target) {}
}
