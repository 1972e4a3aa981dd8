package dev.holdfast.jdbc.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Runs statements, and tells their errors apart. */
public final class Sql {
    private static final Set<String> CONFLICT_STATES = Set.of("40001", "40P01");
    /** MariaDB's error for a row that has changed since the snapshot. */
    private static final int ROW_CHANGED = 1020;

    private static final Set<String> LOCK_WAIT_STATES = Set.of("55P03", "HYT00");
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    /** MySQL gives these the state of a syntax error. */
    private static final Set<Integer> ACCOUNT_LIMITS = Set.of(1203, 1226);

    private static final Pattern SINGLE_WRITE = Pattern.compile("(INSERT|UPDATE|DELETE) [^;]*");

    private Sql() {}

    /** Runs a query, or several statements of which it is the last, and reads its rows. */
    public static <T> List<T> query(Connection connection, String sql, List<?> parameters, RowReader<T> reader)
            throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters)) {
            statement.execute();
            for (int i = sql.indexOf(';'); i >= 0; i = sql.indexOf(';', i + 1)) {
                statement.getMoreResults();
            }
            List<T> rows = new ArrayList<>();
            try (ResultSet result = statement.getResultSet()) {
                while (result.next()) {
                    rows.add(reader.read(result));
                }
            }
            return rows;
        }
    }

    /** Runs statements, and returns how many rows the first has changed. */
    public static int execute(Connection connection, String sql, List<?> parameters) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters)) {
            if (SINGLE_WRITE.matcher(sql).matches()) {
                // Before an execute() that is no query, MySQL's driver asks the server whether the session may write.
                return statement.executeUpdate();
            }
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    /** Returns as many copies of a text as are asked for, with commas between them. */
    public static String list(int count, String item) {
        return String.join(", ", Collections.nCopies(count, item));
    }

    /** Returns the key of a text. Unlike the text, it is compared exactly under every collation, and is short. */
    public static byte[] keyOf(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    /** Returns a short key, where two texts that share one would do no harm that chance could bring about. */
    public static long numberOf(String text) {
        return ByteBuffer.wrap(keyOf(text)).getLong();
    }

    /** Tells whether the statement lost a deadlock or met a newer row. It was undone, and may be repeated. */
    public static boolean isConflict(SQLException failure) {
        // MySQL's driver gives a lock wait the state of a deadlock.
        return (CONFLICT_STATES.contains(stateOf(failure)) && !isLockWait(failure))
                || failure.getErrorCode() == ROW_CHANGED;
    }

    /** Tells whether the statement gave up waiting for a row, and was undone. */
    public static boolean isLockWait(SQLException failure) {
        return LOCK_WAIT_STATES.contains(stateOf(failure)) || failure.getErrorCode() == LOCK_WAIT_TIMEOUT;
    }

    /** Tells whether the cause is a wrong password, database, table or right, which a repeat would meet again. */
    public static boolean isMisconfiguration(SQLException failure) {
        return stateOf(failure).matches("(28|3D|3F|42).*") && !ACCOUNT_LIMITS.contains(failure.getErrorCode());
    }

    private static String stateOf(SQLException failure) {
        return String.valueOf(failure.getSQLState());
    }

    private static PreparedStatement prepare(Connection connection, String sql, List<?> parameters)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
        return statement;
    }

    /** Reads the row at which a result stands. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
