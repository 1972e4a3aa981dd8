package dev.holdfast.jdbc.fence;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Sweeper;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The fence's statements on one kind of database.
 *
 * <p>A pin is a shared lock on a row, and carries a label that other sessions can see. The label contains the table and the
 * row's token, which cannot change while it is pinned. Only a later reader shares its label with earlier pins, and that one has
 * stamped first. So whoever evicts, however late, hits only earlier holders if nobody has overtaken its own stamp.
 */
abstract class FenceSql {
    static final String TABLE = "holdfast_fence";
    static final String COLUMNS = TABLE + " (id, side, token, lease, series, stamped_at)";
    /** As the transaction's snapshot has it. The parameter is the id. */
    static final String SEEN_TOKEN = "(SELECT s.token FROM " + TABLE + " s WHERE s.id = ? AND s.side = 'a')";

    static final String ROW = " FROM " + TABLE + " f WHERE f.id = ? AND f.side = ?";
    static final Duration KEPT = Duration.ofDays(1);

    final String now;

    FenceSql(Database database) {
        now = database.nowMicros();
    }

    static FenceSql of(Database database) {
        return switch (database) {
            case POSTGRESQL -> new PostgresFence();
            case MYSQL, MARIADB -> new MysqlFence();
            case H2 -> new H2Fence();
        };
    }

    /** Raises the rows to the stamp where they are below it. It waits a second at most for the pins in its way. */
    abstract void stamp(Connection own, Stamp stamp) throws SQLException;

    /** Pins the stamp's row as a transaction starts to work under it, and returns the row if it is there. */
    abstract Optional<Pin> pin(Connection transaction, Stamp stamp) throws SQLException;

    /** Pins it again before the commit, since a deadlock or a rollback to a savepoint may have dropped the first pin. */
    Optional<Pin> pinAgain(Connection transaction, Stamp stamp) throws SQLException {
        return pin(transaction, stamp);
    }

    /** Removes a label that has outlived its transaction. */
    void unlabel(Connection connection, String label) throws SQLException {}

    /** Ends the connections that have pinned a row while it had this token, unless the stamp has been overtaken. */
    abstract void evict(Connection own, Stamp stamp, Row row) throws SQLException;

    /** Returns a statement that deletes both rows of those names, among {@code %s}, whose row {@code a} is {@code old}. */
    abstract String prune(String old);

    final Sweeper sweeper() {
        String old = "stamped_at < " + now + " - " + KEPT.toNanos() / 1000;
        return new Sweeper("SELECT id, " + old + " FROM " + TABLE + " WHERE side = 'a' AND id > ?", prune(old));
    }

    /** Reads a name's rows as they are committed. */
    final List<Row> read(Connection own, Stamp stamp) throws SQLException {
        return Sql.query(
                own,
                "SELECT side, token, lease, series, " + now + " - stamped_at FROM " + TABLE + " WHERE id = ?",
                List.of(stamp.id()),
                row -> new Row(
                        row.getString(1),
                        row.getLong(2),
                        row.getLong(3),
                        row.getString(4),
                        Duration.ofNanos(row.getLong(5) * 1000)));
    }

    /** Runs a query for a row's token and lease, the {@link #SEEN_TOKEN}, and a label that must be removed or null. */
    static Optional<Pin> queryPin(Connection transaction, String sql, List<?> parameters) throws SQLException {
        return Sql.query(
                        transaction,
                        sql,
                        parameters,
                        row -> new Pin(row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4)))
                .stream()
                .findFirst();
    }

    /** The values of one row of an insert. Its parameters are the id, the token, the lease and the series. */
    final String valuesOf(String side) {
        return "(?, '" + side + "', ?, ?, ?, " + now + ")";
    }

    /**
     * A row that a transaction has pinned.
     *
     * @param seenToken the name's highest token in the transaction's snapshot
     * @param label what to {@link #unlabel} afterwards, if anything; empty if no label was free
     */
    record Pin(
            long token,
            long lease,
            long seenToken,
            @Nullable String label) {}

    record Row(String side, long token, long lease, String series, Duration age) {}
}
