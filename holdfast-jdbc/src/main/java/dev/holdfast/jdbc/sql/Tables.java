package dev.holdfast.jdbc.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.ConfigurationException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one DDL file, {@code META-INF/holdfast/sql/FEATURE-DATABASE.sql}.
 *
 * <p>In such a file each statement ends its line with a semicolon and is safe to repeat, and each table is made by
 * {@code CREATE TABLE IF NOT EXISTS}. MySQL commits each statement by itself, so there a table must be complete, with
 * its indexes, in that one statement.
 */
public final class Tables {
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE IF NOT EXISTS (\\w+)");
    private static final Pattern COMMENT = Pattern.compile("(?m)^\\s*--.*$");
    private static final Pattern END_OF_STATEMENT = Pattern.compile("(?m);\\s*$");

    /** An instance that loses a race to create the tables may look again before the winner has made them all. */
    private static final int ATTEMPTS = 3;

    private final Database database;
    private final String file;
    private final String ddl;

    /** Reads the file of this feature, such as {@code fence}, for this database. */
    public Tables(String feature, Database database) {
        this.database = database;
        file = "META-INF/holdfast/sql/" + feature + "-" + database.ddlName() + ".sql";
        try (InputStream in = Tables.class.getResourceAsStream("/" + file)) {
            ddl = new String(requireNonNull(in, file).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Runs the file if one of its tables is missing. Any number of instances may do so at once. The connection must
     * have no work of anyone else's under way, and keeps its auto-commit setting.
     *
     * @throws ConfigurationException with the DDL in its message, if a table is missing and cannot be created
     * @throws SQLException if the database could not be asked
     */
    public void createIfMissing(Connection connection) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        try {
            SQLException refusal = null;
            // Looking comes first: without the right to create, IF NOT EXISTS fails even where the table exists.
            for (int attempt = 0; ; attempt++) {
                List<String> missing = missing(connection);
                if (missing.isEmpty()) {
                    return;
                }
                if (attempt == ATTEMPTS) {
                    throw cannotCreate(missing, refusal);
                }
                try {
                    runFile(connection);
                } catch (SQLException e) {
                    refusal = e;
                    connection.rollback();
                }
            }
        } finally {
            if (!connection.isClosed()) {
                connection.setAutoCommit(autoCommit);
            }
        }
    }

    /** Tells whether all the tables exist. The connection must be in auto-commit. */
    public boolean exist(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try {
            return missing(connection).isEmpty();
        } finally {
            if (!connection.isClosed()) {
                connection.setAutoCommit(true);
            }
        }
    }

    private void runFile(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : END_OF_STATEMENT.split(COMMENT.matcher(ddl).replaceAll(""), -1)) {
                if (!sql.isBlank()) {
                    statement.execute(sql.strip());
                }
            }
        }
        connection.commit();
    }

    private List<String> missing(Connection connection) throws SQLException {
        List<String> missing = new ArrayList<>();
        try (PreparedStatement query = connection.prepareStatement(existenceQuery())) {
            for (String table :
                    TABLE.matcher(ddl).results().map(match -> match.group(1)).toList()) {
                query.setString(1, table);
                try (ResultSet row = query.executeQuery()) {
                    if (!row.next()) {
                        missing.add(table);
                    }
                }
            }
        }
        connection.commit();
        return missing;
    }

    private String existenceQuery() {
        String listed = "SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE ";
        return switch (database) {
            case POSTGRESQL -> "SELECT 1 WHERE to_regclass(?) IS NOT NULL";
            case MYSQL, MARIADB -> listed + "TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?";
            case H2 -> listed + "TABLE_SCHEMA = CURRENT_SCHEMA AND LOWER(TABLE_NAME) = ?";
        };
    }

    private ConfigurationException cannotCreate(List<String> missing, @Nullable SQLException refusal) {
        return new ConfigurationException(
                "This " + database + " database has no table " + String.join(" or ", missing)
                        + " that this account can see, and Holdfast could not create it"
                        + (refusal == null ? "" : " (" + refusal.getMessage() + ")")
                        + ". Run the following, which holdfast-jdbc also has as " + file
                        + ", and grant the account SELECT, INSERT, UPDATE and DELETE:\n\n" + ddl,
                refusal);
    }
}
