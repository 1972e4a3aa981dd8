package dev.holdfast.spring.internal.config;

import static dev.holdfast.spring.internal.config.RedisTarget.withParameter;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.redis.HoldfastRedis;
import dev.holdfast.spi.StoreUri;
import io.lettuce.core.SslOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Finds the store: {@code holdfast.uri}, else {@code holdfast.data-source}, else the application's connection factory, else a service connection, else
 * {@code spring.data.redis.*}. The factory leads because it is what the application really uses, however it was set up.
 */
public final class StoreLocator {
    private static final Logger log = LoggerFactory.getLogger(StoreLocator.class);
    private static final String FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";
    private static final String DEFAULT = "the default, since no setting names a server";

    private final ApplicationContext context;
    private final HoldfastProperties properties;
    private volatile @Nullable StoreSource chosen;

    public StoreLocator(ApplicationContext context, HoldfastProperties properties) {
        this.context = context;
        this.properties = properties;
    }

    /** Returns a builder for the store that the settings name. */
    public Holdfast.Builder builder() {
        String given = properties.uri();
        if (given != null && !given.isBlank()) {
            String origin = UriProperty.in(context.getEnvironment()).stream()
                    .findFirst()
                    .map(UriProperty::origin)
                    .orElse("holdfast.uri");
            return choose(origin, given, isRedis(given) ? ownTls() : null);
        }
        String dataSource = properties.dataSource();
        if (dataSource != null && !dataSource.isBlank()) {
            chosen = new StoreSource("holdfast.data-source", "jdbc:datasource://", true);
            return ApplicationDatabase.builder(context, dataSource, properties.release());
        }
        if (context.getEnvironment().containsProperty("holdfast.url")) {
            throw new ConfigurationException("There is no property holdfast.url. Write holdfast.uri.");
        }
        ApplicationRedis redis = applicationRedis();
        RedisTarget target = redis.target().secure(ownTls());
        return choose(redis.origin(), target.uri(), target.tls());
    }

    /** Returns what {@link #builder} followed, or empty if the starter has made no client. */
    public Optional<StoreSource> chosen() {
        return Optional.ofNullable(chosen);
    }

    /** Returns every place that names a store, whether it is followed or not. */
    public List<StoreSource> sources() {
        List<StoreSource> sources = new ArrayList<>();
        for (UriProperty uri : UriProperty.in(context.getEnvironment())) {
            sources.addAll(ifReadable(() -> Stream.of(new StoreSource(uri.origin(), withSettings(uri.value()), true))));
        }
        if (StringUtils.hasText(properties.dataSource())) {
            sources.add(new StoreSource("holdfast.data-source", "jdbc:datasource://", true));
        }
        if (chosen().filter(source -> source.uri().startsWith("jdbc:")).isPresent()) {
            // The application's Redis then serves another purpose, and its libraries may be missing.
            return sources;
        }
        sources.addAll(ifReadable(() -> Stream.of(applicationRedis())
                .filter(redis -> !redis.origin().equals(DEFAULT))
                .map(redis -> new StoreSource(redis.origin(), redis.target().uri(), false))));
        sources.addAll(ifReadable(() -> propertiesUnder(DataRedisSettings.PREFIX)));
        // Boot 2's name for them, which Boot 3 passes over in silence.
        sources.addAll(ifReadable(() -> propertiesUnder("spring.redis")));
        sources.addAll(ifReadable(() -> RedissonClients.in(context)));
        return sources;
    }

    /** A source that is not followed must not fail the start-up. */
    private static List<StoreSource> ifReadable(Supplier<Stream<StoreSource>> sources) {
        try {
            return sources.get().toList();
        } catch (RuntimeException e) {
            log.debug("A setting that names a store cannot be read", e);
            return List.of();
        }
    }

    /** A service connection is there to override the properties. */
    private Stream<StoreSource> propertiesUnder(String prefix) {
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
        String bundle = properties.redis().sslBundle();
        return bundle != null && StringUtils.hasText(bundle) ? SslBundleOptions.named(bundle, context) : null;
    }

    private Holdfast.Builder choose(String origin, String address, @Nullable SslOptions tls) {
        String uri = withSettings(address);
        chosen = new StoreSource(origin, uri, true);
        return tls == null ? Holdfast.builder().uri(uri) : HoldfastRedis.builder(uri, tls);
    }

    private String withSettings(String address) {
        String uri = withParameter(address.strip(), "release", properties.release());
        if (!isRedis(uri)) {
            return uri;
        }
        HoldfastProperties.Redis redis = properties.redis();
        uri = withParameter(uri, "prefix", redis.prefix());
        uri = withParameter(uri, "interop", StringUtils.hasText(redis.interop()) ? redis.interop() : null);
        uri = withParameter(
                uri, "timeout", redis.timeout() == null ? null : redis.timeout().toMillis() + "ms");
        uri = withParameter(uri, "replicas", redis.replicas());
        uri = withParameter(uri, "handoff", redis.handoff());
        return withParameter(uri, "sharded", redis.sharded());
    }

    private static boolean isRedis(String uri) {
        return new StoreUri(uri).scheme().startsWith("redis");
    }

    private record ApplicationRedis(String origin, RedisTarget target) {}
}
