package dev.holdfast.spring.internal.config;

import static dev.holdfast.spring.internal.config.RedisTarget.withParameter;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Finds the store: {@code holdfast.uri}, else {@code holdfast.data-source}, else the application's Redis. */
public final class StoreLocator {
    private static final Logger log = LoggerFactory.getLogger(StoreLocator.class);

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
            String uri = choose(origin, given);
            return isRedis(uri) ? redis().builder(uri) : Holdfast.builder().uri(uri);
        }
        String dataSource = properties.dataSource();
        if (dataSource != null && !dataSource.isBlank()) {
            chosen = new StoreSource("holdfast.data-source", "jdbc:datasource://", true);
            return ApplicationDatabase.builder(
                    context, dataSource, withClientSettings("").replaceFirst("^\\?", ""));
        }
        if (context.getEnvironment().containsProperty("holdfast.url")) {
            throw new ConfigurationException("There is no property holdfast.url. Write holdfast.uri.");
        }
        return redis().builder(this::choose);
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
        sources.addAll(ifReadable(() -> redis().named()));
        sources.addAll(ifReadable(() -> redis().propertiesUnder(DataRedisSettings.PREFIX)));
        // Boot 2's name for them, which Boot 3 passes over in silence.
        sources.addAll(ifReadable(() -> redis().propertiesUnder("spring.redis")));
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

    private RedisLocator redis() {
        return new RedisLocator(context, properties.redis());
    }

    /** Notes the choice, and returns its full URI. */
    private String choose(String origin, String address) {
        String uri = withSettings(address);
        chosen = new StoreSource(origin, uri, true);
        return uri;
    }

    private String withSettings(String address) {
        String uri = withClientSettings(address.strip());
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

    /** Adds the parameters that every store takes. */
    private String withClientSettings(String address) {
        String uri = withParameter(address, "release", properties.release());
        Duration history = properties.history();
        DataSize size = properties.historySize();
        if (history != null && !history.isZero()) {
            uri = withParameter(uri, "history", history.toSeconds() + "s");
        } else if (!uri.matches("(?s).*[?&]history=.*")) {
            // A profile may turn the history off and leave its size.
            return uri;
        }
        return withParameter(uri, "historySize", size == null ? null : size.toMegabytes() + "MB");
    }

    private static boolean isRedis(String uri) {
        return new StoreUri(uri).scheme().startsWith("redis");
    }
}
