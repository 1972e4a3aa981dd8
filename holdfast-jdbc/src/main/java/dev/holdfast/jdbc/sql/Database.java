package dev.holdfast.jdbc.sql;

import dev.holdfast.ConfigurationException;
import dev.holdfast.util.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.regex.Pattern;

/** The kinds of database that Holdfast has SQL for. */
public enum Database {
    POSTGRESQL("PostgreSQL"),
    MYSQL("MySQL"),
    MARIADB("MariaDB"),
    H2("H2");

    /** These answer to the name of PostgreSQL or MySQL, but lock rows in other ways, or ignore a request to. */
    private static final Pattern LOOK_ALIKES =
            Pattern.compile("CockroachDB|-YB-|Redshift|Greenplum|openGauss|CrateDB|TiDB|Vitess|OceanBase");

    private final String productName;

    Database(String productName) {
        this.productName = productName;
    }

    /**
     * Asks the server what it is. This runs a query, so it begins a transaction if auto-commit is off.
     *
     * @throws ConfigurationException if it is none of these
     */
    public static Database of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "H2" -> H2;
            case "PostgreSQL", "MySQL", "MariaDB" -> of(product, version(connection));
            default -> throw unsupported(product);
        };
    }

    static Database of(String product, String version) {
        if (LOOK_ALIKES.matcher(version).find()) {
            throw unsupported(version);
        }
        if (product.equals("PostgreSQL")) {
            return POSTGRESQL;
        }
        // Either driver can talk to either server.
        return version.contains("MariaDB") ? MARIADB : MYSQL;
    }

    /** Returns the expression for the server's time in microseconds since 1970, whatever the session's time zone. */
    public String nowMicros() {
        return switch (this) {
            case POSTGRESQL -> "(date_part('epoch', clock_timestamp()) * 1000000)::bigint";
            case MYSQL, MARIADB -> "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";
            case H2 -> "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000000 AS BIGINT)";
        };
    }

    /**
     * Returns what goes before a statement in auto-commit, so that it waits a second at most for a row. On PostgreSQL a
     * session may be another's by the next statement; the others get that limit from {@link ReservedConnection}.
     */
    public String limitLockWait() {
        return this == POSTGRESQL ? "SELECT set_config('lock_timeout', '1s', true); " : "";
    }

    /**
     * Returns what goes before a statement in auto-commit that changes many rows by key. PostgreSQL might otherwise lock
     * them as they lie on disk, and deadlock with a statement that goes by their keys.
     */
    public String lockInKeyOrder() {
        return this == POSTGRESQL
                ? "SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true); "
                : "";
    }

    /** Returns the name that this database's DDL files carry. MariaDB uses those of MySQL. */
    public String ddlName() {
        return (this == MARIADB ? MYSQL : this).name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return productName;
    }

    private static String version(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT version()")) {
            row.next();
            return row.getString(1);
        }
    }

    private static ConfigurationException unsupported(String name) {
        return new ConfigurationException("Holdfast does not support the database " + Text.quote(name)
                + ". It supports PostgreSQL, MySQL and MariaDB, and H2 for tests.");
    }
}
