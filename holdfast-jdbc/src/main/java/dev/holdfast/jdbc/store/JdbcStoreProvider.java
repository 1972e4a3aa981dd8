package dev.holdfast.jdbc.store;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.engine.client.ClientBuilder;
import dev.holdfast.spi.Store;
import dev.holdfast.spi.StoreProvider;
import dev.holdfast.spi.StoreUri;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens {@code jdbc:postgresql:}, {@code jdbc:mysql:} and {@code jdbc:mariadb:}. Public only for the service loader. */
public final class JdbcStoreProvider implements StoreProvider {
    private final @Nullable DataSource dataSource;

    /** Creates one that connects to the URI, through a driver on the class path. */
    public JdbcStoreProvider() {
        this(null);
    }

    private JdbcStoreProvider(@Nullable DataSource dataSource) {
        this.dataSource = dataSource;
    }

    /** Returns a builder whose client takes its connections from this source. */
    public static Holdfast.Builder builder(DataSource dataSource, String parameters) {
        return new ClientBuilder().provider(new JdbcStoreProvider(dataSource)).uri("jdbc:datasource://?" + parameters);
    }

    @Override
    public List<String> schemes() {
        return List.of("jdbc:postgresql", "jdbc:mysql", "jdbc:mariadb");
    }

    @Override
    public Store open(StoreUri uri, String clientId, Duration leaseTime, Store.Listener listener) {
        if (dataSource == null) {
            return JdbcStore.open(new DriverSource(uri), clientId, leaseTime, listener);
        } else if (!uri.scheme().equals("jdbc:datasource")) {
            throw new ConfigurationException(
                    "This builder takes its connections from a DataSource. Do not give it a URI as well.");
        }
        uri.allowOnly(List.of());
        return JdbcStore.open(dataSource::getConnection, clientId, leaseTime, listener);
    }
}
