package dev.holdfast.jdbc.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.spi.StoreUri;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens connections for a JDBC URL. What a driver throws may repeat the URL, so only a cleaned message is passed on. */
final class DriverSource implements Connections.Source {
    private static final Pattern PASSWORD = Pattern.compile("(?i)(?:password|pwd)\\w*=([^&,;)]+)|//[^/?:]*:([^?]+)@");
    private static final String HOST = "(\\[[^\\]]*]|[^/?@,:]*)(:\\d+)?";
    /** PostgreSQL's driver would log any other URL, with its password. */
    private static final Pattern POSTGRESQL =
            Pattern.compile("jdbc:postgresql://" + HOST + "(," + HOST + ")*/[^/?]*(\\?.*)?");

    private final String url;
    private final Driver driver;
    private final Properties limits = new Properties();

    DriverSource(StoreUri uri) {
        String given = uri.jdbcUrl();
        if (given.startsWith("jdbc:postgresql://") && !POSTGRESQL.matcher(given).matches()) {
            throw StoreUri.malformed(
                    "this jdbc:postgresql URL is malformed",
                    "Write it as jdbc:postgresql://host:port/database?user=NAME&password=SECRET");
        }
        // MariaDB's driver serves MySQL too, but only under its own scheme.
        url = driverFor(given).isPresent() ? given : given.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
        driver = driverFor(url)
                .orElseThrow(() -> StoreUri.malformed(
                        "no JDBC driver on the class path accepts this " + uri.scheme() + " URL",
                        "Add the database's driver, and write it as " + uri.scheme()
                                + "://host/database?user=NAME&password=SECRET"));
        // Without these, connecting to a silent server never ends.
        String limit = uri.scheme().equals("jdbc:postgresql") ? "5" : "5000";
        Stream.of("connectTimeout", "socketTimeout")
                .filter(setting -> !url.contains(setting + "="))
                .forEach(setting -> limits.setProperty(setting, limit));
    }

    @Override
    public Connection open() throws SQLException {
        try {
            return requireNonNull(
                    driver.connect(url, (Properties) limits.clone()), "the driver does not take this URL");
        } catch (SQLException e) {
            throw new SQLException(withoutSecrets(e), e.getSQLState(), e.getErrorCode());
        } catch (RuntimeException e) {
            throw new ConfigurationException("The JDBC driver refuses the URL: " + withoutSecrets(e));
        }
    }

    private String withoutSecrets(Exception failure) {
        String message = String.valueOf(failure.getMessage()).replace(url, "(the URL)");
        for (Matcher secret = PASSWORD.matcher(url); secret.find(); ) {
            if (secret.group(1) != null) {
                message = message.replace(secret.group(1), "***");
            } else {
                // A driver that takes it for a port may name just a piece of it.
                for (String piece : secret.group(2).split("[/:,@]", -1)) {
                    message = piece.isEmpty() ? message : message.replace(piece, "***");
                }
            }
        }
        return message;
    }

    private static Optional<Driver> driverFor(String url) {
        try {
            return Optional.of(DriverManager.getDriver(url));
        } catch (SQLException none) {
            return Optional.empty();
        }
    }
}
