package dev.holdfast.jdbc.fence;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * H2 has no shared row locks, so a transaction pins only just before its commit. That is as safe, but nothing is evicted:
 * the next holder waits for the rows that a frozen one has changed.
 */
final class H2Fence extends FenceSql {
    private static final String SELECT = "SELECT f.token, f.lease, " + SEEN_TOKEN + ", NULL" + ROW;
    private static final String DUPLICATE_KEY = "23505";

    H2Fence() {
        super(Database.H2);
    }

    @Override
    void stamp(Connection own, Stamp stamp) throws SQLException {
        List<Object> rows = stamp.bothRows();
        merge(own, Stamp.ANY, rows.subList(0, 4));
        merge(own, Stamp.WRITE, rows.subList(4, 8));
    }

    @Override
    Optional<Pin> pin(Connection transaction, Stamp stamp) throws SQLException {
        return queryPin(transaction, SELECT, List.of(stamp.id(), stamp.id(), stamp.pinnedSide()));
    }

    @Override
    Optional<Pin> pinAgain(Connection transaction, Stamp stamp) throws SQLException {
        return queryPin(transaction, SELECT + " FOR UPDATE", List.of(stamp.id(), stamp.id(), stamp.pinnedSide()));
    }

    @Override
    void evict(Connection own, Stamp stamp, Row row) {}

    @Override
    String prune(String old) {
        return "DELETE FROM " + TABLE + " WHERE id IN (SELECT id FROM " + TABLE
                + " WHERE side = 'a' AND id IN (%s) AND " + old + ")";
    }

    private void merge(Connection own, String side, List<Object> row) throws SQLException {
        String update = "UPDATE " + TABLE + " SET token = ?2, lease = ?3, series = ?4, stamped_at = " + now
                + " WHERE id = ?1 AND side = '" + side + "' AND (token < ?2 OR (token = ?2 AND lease = ?3))";
        if (Sql.execute(own, update, row) == 0) {
            try {
                Sql.execute(own, "INSERT INTO " + COLUMNS + " VALUES " + valuesOf(side), row);
            } catch (SQLException e) {
                if (!DUPLICATE_KEY.equals(e.getSQLState())) {
                    throw e;
                }
                // An earlier holder may have made the row just now.
                Sql.execute(own, update, row);
            }
        }
    }
}
