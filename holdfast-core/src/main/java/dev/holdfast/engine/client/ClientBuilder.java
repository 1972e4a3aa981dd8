package dev.holdfast.engine.client;

import dev.holdfast.ConfigurationException;
import dev.holdfast.HoldListener;
import dev.holdfast.Holdfast;
import dev.holdfast.engine.acquire.LocalLocks;
import dev.holdfast.engine.deadlock.WaitReporter;
import dev.holdfast.engine.history.HistorySettings;
import dev.holdfast.engine.history.LongHoldWarning;
import dev.holdfast.engine.lease.LeaseSettings;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.internal.ClientClock;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.Share;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects a client's settings, finds its store and connects. */
public final class ClientBuilder implements Holdfast.Builder {
    private @Nullable String uri;
    private Duration leaseTime = Duration.ofSeconds(30);
    private @Nullable Duration renewalInterval;
    private long maxHold = Scheduler.NEVER;
    private Duration outageLimit = Duration.ofMinutes(1);
    private String clientName = "holdfast";
    private boolean breakDeadlocks;
    private boolean connectLazily;
    private int maxPendingCalls = 500_000;
    private boolean releasesInBackground;
    private @Nullable StoreProvider provider;
    private @Nullable HistorySettings history;
    private @Nullable Duration longHold;
    private final List<HoldListener> holdListeners = new ArrayList<>();

    @Override
    public ClientBuilder uri(String uri) {
        this.uri = uri;
        return this;
    }

    @Override
    public ClientBuilder leaseTime(Duration leaseTime) {
        this.leaseTime = Limits.renewedLease(leaseTime);
        return this;
    }

    @Override
    public ClientBuilder renewalInterval(Duration renewalInterval) {
        this.renewalInterval = Limits.renewalInterval(renewalInterval);
        return this;
    }

    @Override
    public ClientBuilder maxHoldTime(Duration maxHoldTime) {
        this.maxHold = Limits.maxHold(maxHoldTime).toNanos();
        return this;
    }

    @Override
    public ClientBuilder outageLimit(Duration outageLimit) {
        this.outageLimit = Limits.span("The outage limit", outageLimit);
        return this;
    }

    @Override
    public ClientBuilder clientName(String clientName) {
        this.clientName = Limits.text("A client name", clientName);
        return this;
    }

    @Override
    public ClientBuilder breakDeadlocks(boolean breakDeadlocks) {
        this.breakDeadlocks = breakDeadlocks;
        return this;
    }

    @Override
    public ClientBuilder connectLazily(boolean connectLazily) {
        this.connectLazily = connectLazily;
        return this;
    }

    @Override
    public ClientBuilder maxPendingCalls(int maxPendingCalls) {
        this.maxPendingCalls = Limits.count("The limit on pending calls", maxPendingCalls, Integer.MAX_VALUE);
        return this;
    }

    @Override
    public ClientBuilder longHoldWarning(Duration time) {
        Duration given = Limits.span("The time of a long hold", time);
        if (given.compareTo(Limits.MIN_INTERVAL) < 0) {
            throw new IllegalArgumentException("The time of a long hold is too short: " + Text.of(given)
                    + ". Give at least " + Text.of(Limits.MIN_INTERVAL) + ".");
        }
        this.longHold = given;
        return this;
    }

    @Override
    public ClientBuilder addHoldListener(HoldListener listener) {
        holdListeners.add(Limits.present("The listener", listener));
        return this;
    }

    /** For a client that is built without a URI. */
    public ClientBuilder releasesInBackground(boolean releasesInBackground) {
        this.releasesInBackground = releasesInBackground;
        return this;
    }

    /** Opens the URI with this provider, and not with the one on the class path that has its scheme. */
    public ClientBuilder provider(StoreProvider provider) {
        this.provider = provider;
        return this;
    }

    @Override
    public Holdfast build() {
        try {
            return buildFromUri();
        } catch (IllegalAccessError e) {
            throw new ConfigurationException(
                    "A store is on the class path, but holdfast-core is on the module path. Add 'requires"
                            + " dev.holdfast.redis', 'dev.holdfast.jdbc' or 'dev.holdfast.zookeeper' to your module.",
                    e);
        }
    }

    private Client buildFromUri() {
        if (uri == null || uri.isBlank()) {
            throw new ConfigurationException("No store URI was given. Give one such as redis://localhost:6379.");
        }
        StoreUri address = new StoreUri(uri);
        StoreProvider chosen = provider != null ? provider : providerFor(address.scheme());
        LeaseSettings settings = leaseSettings();
        releasesInBackground =
                address.choice("release", "awaited", "background").equals(Optional.of("background"));
        history = HistorySettings.of(address).orElse(null);
        ClientClock clock = chosen instanceof ClientClock.Provider own ? own.clockFor(address) : ClientClock.system();
        return build(
                settings,
                clock,
                address.toString(),
                (id, listener) -> chosen.open(address, id, Duration.ofNanos(settings.lease()), listener));
    }

    /** Builds a client for a test, on this clock and on the store that {@code opener} makes from its id and listener. */
    public Client build(Scheduler clock, BiFunction<String, Store.Listener, Store> opener) {
        return build(leaseSettings(), new ClientClock(clock, () -> {}), "", opener);
    }

    private Client build(
            LeaseSettings settings,
            ClientClock clock,
            String address,
            BiFunction<String, Store.Listener, Store> opener) {
        EngineClasses.initialise();
        Claimant.Origin origin = new Claimant.Origin(
                clientName, HostName.VALUE, ProcessHandle.current().pid());
        ClientContext context = new ClientContext(clock, origin, outageLimit.toNanos(), maxPendingCalls);
        context.storeAddress = address;
        WaitReporter longWaits = new WaitReporter(context, breakDeadlocks);
        LocalLocks locks = new LocalLocks(context, longWaits, releasesInBackground);
        boolean needsNotices = breakDeadlocks;
        boolean needsHistory = history != null;
        StoreConnector connector = new StoreConnector(
                context.store, () -> checked(opener.apply(context.ids.clientId, locks), needsNotices, needsHistory));
        ClientProbes probes = new ClientProbes(context);
        Client client = new Client(locks, longWaits, connector, probes, settings, clientName);
        try {
            if (connectLazily) {
                connector.connectLazily();
            } else {
                connector.connect();
            }
            if (needsHistory || !holdListeners.isEmpty()) {
                holdListeners.forEach(probes.recorder(history)::add);
            }
            if (longHold != null) {
                probes.add(new LongHoldWarning(context, longHold));
            }
            return client;
        } catch (RuntimeException | Error e) {
            client.close();
            throw e;
        }
    }

    private static Store checked(Store store, boolean needsNotices, boolean needsHistory) {
        if (needsHistory && !(store instanceof HistoryStore)) {
            store.close();
            throw new ConfigurationException("This store cannot keep a history: it does not implement HistoryStore."
                    + " Leave history out of the URI. A HoldListener can keep an audit log on any store.");
        }
        if (needsNotices && !(store instanceof NoticeStore)) {
            store.close();
            throw new ConfigurationException(
                    "This store does not implement NoticeStore, so deadlocks cannot be found. Leave breakDeadlocks off.");
        }
        return store;
    }

    private LeaseSettings leaseSettings() {
        Duration interval = renewalInterval == null ? leaseTime.dividedBy(3) : renewalInterval;
        if (interval.compareTo(leaseTime.dividedBy(2)) > 0) {
            throw new ConfigurationException("A renewal interval of " + Text.of(interval) + " leaves no time to retry"
                    + " within a lease of " + Text.of(leaseTime) + ". Make it at most half the lease time.");
        }
        return new LeaseSettings(
                leaseTime.toNanos(), interval.toNanos(), true, maxHold, false, null, Share.EXCLUSIVE, false, null);
    }

    private static StoreProvider providerFor(String scheme) {
        List<String> known = new ArrayList<>();
        for (StoreProvider provider : ServiceLoader.load(StoreProvider.class, StoreProvider.class.getClassLoader())) {
            if (provider.schemes().contains(scheme)) {
                return provider;
            }
            known.addAll(provider.schemes());
        }
        String fix = "Use one of: " + String.join(", ", known);
        throw StoreUri.malformed(
                "no store on the class path has the scheme " + Text.quote(scheme),
                Stream.of("Redis", "ZooKeeper", "JDBC")
                        .filter(store ->
                                known.stream().noneMatch(one -> one.startsWith(store.toLowerCase(Locale.ROOT))))
                        .map(store -> ". For " + store + ", add the dependency dev.holdfast:holdfast-"
                                + store.toLowerCase(Locale.ROOT))
                        .reduce(fix, String::concat));
    }
}
