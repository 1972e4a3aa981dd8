package dev.holdfast.spring.internal.report;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spring.internal.client.ClientBeans;
import dev.holdfast.spring.internal.config.StoreLocator;
import dev.holdfast.spring.internal.config.StoreSource;
import dev.holdfast.util.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;

/** Logs where each client keeps its locks, and warns of whatever else in the application names another store. */
public final class StoreReport implements SmartInitializingSingleton {
    private static final Logger log = LoggerFactory.getLogger(StoreReport.class);

    /** The manual names this logger, for applications that mean to have two stores. */
    private static final Logger conflicts = LoggerFactory.getLogger("dev.holdfast.spring.conflicts");

    private final ApplicationContext context;
    private final ClientBeans clients;
    private final StoreLocator locator;
    private final String startersBean;
    private final Map<String, StoreAddress> reported = new ConcurrentSkipListMap<>();

    public StoreReport(ApplicationContext context, ClientBeans clients, StoreLocator locator, String startersBean) {
        this.context = context;
        this.clients = clients;
        this.locator = locator;
        this.startersBean = startersBean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        clients.watch(this::report);
        UnusedProperties.warnOfUnknown(context.getEnvironment());
        if (!clients.byName().isEmpty() && locator.chosen().isEmpty()) {
            UnusedProperties.warnOfClientSettings(context.getEnvironment());
        }
        warnOfMissingFeatures();
    }

    private void report(String bean, EngineAccess client) {
        StoreAddress actual = StoreAddress.of(client);
        String origin = origin(bean, actual);
        log.info("Holdfast keeps its locks in {}, as set by {}", actual, origin);

        Map<StoreAddress, String> named = new LinkedHashMap<>();
        reported.put(bean, actual);
        reported.forEach((other, address) -> named.putIfAbsent(address, describe(other)));
        for (StoreSource source : locator.sources()) {
            addressOf(source).ifPresent(address -> named.putIfAbsent(address, source.name()));
        }
        List<String> others = named.entrySet().stream()
                .filter(entry -> !entry.getKey().agreesWith(actual))
                .map(entry -> entry.getValue() + " names " + entry.getKey())
                .toList();
        if (!others.isEmpty()) {
            conflicts.warn(
                    "Holdfast keeps its locks in {}, as set by {}, but {}. Clients on different stores do not exclude"
                            + " each other. Make the settings agree, or, if this is meant, set logging.level.{}=error.",
                    actual,
                    origin,
                    String.join(", and ", others),
                    conflicts.getName());
        }
    }

    private String origin(String bean, StoreAddress actual) {
        return locator.chosen()
                .filter(source -> bean.equals(startersBean))
                .map(source ->
                        addressOf(source).equals(Optional.of(actual)) ? source.name() : "a HoldfastBuilderCustomizer")
                .orElseGet(() -> describe(bean));
    }

    /** A source that the client does not follow may be malformed. */
    private static Optional<StoreAddress> addressOf(StoreSource source) {
        try {
            return Optional.of(StoreAddress.of(source));
        } catch (ConfigurationException malformed) {
            return Optional.empty();
        }
    }

    private static String describe(String bean) {
        return "the application's bean " + Text.quote(bean);
    }

    private void warnOfMissingFeatures() {
        if (clients.byName().isEmpty()) {
            for (String bean : clients.hidingTheirClient()) {
                log.warn(
                        "The Holdfast bean {} hides its client, so it has no meters, shutdown does not wait for its"
                                + " holders, and its store is not checked. Make the client that it wraps a bean too,"
                                + " and the wrapper @Primary.",
                        Text.quote(bean));
            }
        }
        if (clients.names().size() > 1
                && context.getBeanProvider(Holdfast.class).getIfUnique() == null) {
            log.warn("There are several Holdfast beans and none is @Primary, so the starter adds no meters, health"
                    + " indicator, endpoint or LockRegistry. Mark one as @Primary.");
        }
    }
}
