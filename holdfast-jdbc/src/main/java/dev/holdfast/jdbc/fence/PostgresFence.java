package dev.holdfast.jdbc.fence;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** On PostgreSQL a label is a shared advisory lock, which ends with its transaction. */
final class PostgresFence extends FenceSql {
    private static final String PIN = "SELECT f.token, f.lease, " + SEEN_TOKEN
            + ", NULL, pg_advisory_xact_lock_shared(? # f.token # (f.tableoid::bigint << 31))" + ROW
            + " FOR SHARE OF f";
    private static final String EVICT = """
            SELECT pg_terminate_backend(pid) FROM pg_locks
            WHERE locktype = 'advisory' AND objsubid = 1 AND granted
            AND (classid::bigint << 32 | objid::bigint) = ? # ('%s'::regclass::oid::bigint << 31)
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND %s < ?""".formatted(TABLE, SEEN_TOKEN);

    private final String stampWriter;
    private final String stampReader;

    PostgresFence() {
        super(Database.POSTGRESQL);
        // A crash that loses the stamp loses every later commit too, so it need not wait for the disk.
        String start = Database.POSTGRESQL.limitLockWait() + "SELECT set_config('synchronous_commit', 'off', true); ";
        String insert = "INSERT INTO " + COLUMNS.replace(" (", " AS f (") + " VALUES ";
        String raise = """
                 ON CONFLICT (id, side) DO UPDATE SET token = GREATEST(f.token, excluded.token),
                lease = CASE WHEN f.token < excluded.token THEN excluded.lease ELSE f.lease END,
                series = CASE WHEN f.token < excluded.token THEN excluded.series ELSE f.series END,
                stamped_at = excluded.stamped_at""";
        stampWriter = start + insert + valuesOf(Stamp.ANY) + ", " + valuesOf(Stamp.WRITE) + raise
                + " WHERE f.token <= excluded.token";
        stampReader = start + insert + valuesOf(Stamp.ANY) + raise + "; " + insert + valuesOf(Stamp.WRITE)
                + " ON CONFLICT DO NOTHING";
    }

    @Override
    void stamp(Connection own, Stamp stamp) throws SQLException {
        Sql.execute(own, stamp.exclusive() ? stampWriter : stampReader, stamp.bothRows());
    }

    @Override
    Optional<Pin> pin(Connection transaction, Stamp stamp) throws SQLException {
        String side = stamp.pinnedSide();
        return queryPin(transaction, PIN, List.of(stamp.id(), stamp.labelOf(side), stamp.id(), side));
    }

    @Override
    void evict(Connection own, Stamp stamp, Row row) throws SQLException {
        Sql.execute(own, EVICT, List.of(stamp.labelOf(row.side()) ^ row.token(), stamp.id(), stamp.token()));
    }

    @Override
    String prune(String old) {
        return "DELETE FROM " + TABLE + " WHERE id IN (SELECT id FROM " + TABLE
                + " WHERE side = 'a' AND id IN (%s) AND " + old + " FOR UPDATE SKIP LOCKED)";
    }
}
