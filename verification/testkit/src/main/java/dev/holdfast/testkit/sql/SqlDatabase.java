package dev.holdfast.testkit.sql;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.holdfast.testkit.net.Sockets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import javax.sql.DataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * One way into a database of a test's server: with one driver, through one port and as one user. The database goes when
 * its server does. Methods that fail throw {@link IllegalStateException}, with the {@link SQLException} as its cause.
 *
 * @param scheme the word after {@code jdbc:}
 */
public record SqlDatabase(SqlServer server, String scheme, int port, String name, String user) {
    /** The password of every account. */
    public static final String PASSWORD = "throw-away-secret";

    /** Returns the server's family. */
    public SqlProduct product() {
        return server.product();
    }

    /** Returns the JDBC URL, with the user and the password as parameters. */
    public String url() {
        return "jdbc:" + scheme + "://" + Sockets.HOST + ":" + port + "/" + name + "?"
                + (scheme.equals("mariadb") ? "allowPublicKeyRetrieval=true&" : "") + "user=" + user + "&password="
                + PASSWORD;
    }

    /** Returns the same database through another port, such as that of a {@code FaultProxy.opaque}. */
    public SqlDatabase through(int otherPort) {
        return new SqlDatabase(server, scheme, otherPort, name, user);
    }

    /** Returns the same database with the driver that has this scheme: {@code mysql} or {@code mariadb}. */
    public SqlDatabase withDriver(String otherScheme) {
        return new SqlDatabase(server, otherScheme, port, name, user);
    }

    /** Returns the same database as the server's administrator. */
    public SqlDatabase asAdministrator() {
        return new SqlDatabase(server, scheme, port, name, server.administration().user);
    }

    /** Returns the same database as a new account, which has no rights until the administrator grants it some. */
    public SqlDatabase asNewUser() {
        return new SqlDatabase(server, scheme, port, name, server.newUser());
    }

    /** Returns the driver's own data source, which has no pool. */
    public DataSource dataSource() {
        try {
            return switch (scheme) {
                case "postgresql" -> {
                    PGSimpleDataSource source = new PGSimpleDataSource();
                    source.setUrl(url());
                    yield source;
                }
                case "mysql" -> {
                    MysqlDataSource source = new MysqlDataSource();
                    source.setUrl(url());
                    yield source;
                }
                default -> new MariaDbDataSource(url());
            };
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Opens a connection. */
    public Connection connect() throws SQLException {
        return dataSource().getConnection();
    }

    /** Runs statements on a connection of their own, in auto-commit. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a query on a connection of its own, and returns each row as its columns with spaces between them. */
    public List<String> rows(String sql, Object... parameters) {
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<String> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    StringJoiner row = new StringJoiner(" ");
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a query whose answer is one whole number. */
    public long number(String sql, Object... parameters) {
        return Long.parseLong(String.join(",", rows(sql, parameters)));
    }

    @Override
    public String toString() {
        return scheme + " " + name;
    }
}
