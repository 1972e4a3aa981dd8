package dev.holdfast.jdbc;

import dev.holdfast.Holdfast;
import dev.holdfast.jdbc.store.JdbcStoreProvider;
import dev.holdfast.util.Limits;
import javax.sql.DataSource;

/**
 * Builders for a client that keeps its locks in the PostgreSQL, MySQL or MariaDB database of a {@link DataSource}. With a
 * JDBC URL, {@link Holdfast#connect(String)} is enough.
 *
 * <p>The client keeps three of the source's connections until it is closed, so that its leases are renewed while the pool
 * is exhausted. It never joins the application's transactions, and never closes the source.
 */
public final class HoldfastJdbc {
    private HoldfastJdbc() {}

    /** Returns a builder. Its {@link Holdfast.Builder#build() build()} connects, and creates the tables if they are missing. */
    public static Holdfast.Builder builder(DataSource dataSource) {
        return builder(dataSource, "");
    }

    /**
     * Like {@link #builder(DataSource)}, with settings.
     *
     * @param parameters as in a URI, such as {@code release=background}
     */
    public static Holdfast.Builder builder(DataSource dataSource, String parameters) {
        return JdbcStoreProvider.builder(
                Limits.present("The data source", dataSource), Limits.present("The parameters", parameters));
    }
}
