package dev.holdfast.jdbc.fence;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * On MySQL and MariaDB a label is a named lock. Those cannot be shared, so a pin takes one of many slots; and they last as
 * long as the session, so it must be removed.
 */
final class MysqlFence extends FenceSql {
    private static final int SLOTS = 1024;
    private static final int SLOTS_TRIED = 8;
    private static final int UNKNOWN_THREAD = 1094;
    private static final String SHARED = ROW + " LOCK IN SHARE MODE";
    private static final String SELECT = "SELECT f.token, f.lease, " + SEEN_TOKEN + ", ";
    /** The parameter is the label and the slot. */
    private static final String LABEL = "CONCAT('holdfast:', CRC32(DATABASE()), ':', f.token, ?)";

    private static final String PIN = SELECT + "CASE"
            + (" WHEN GET_LOCK(" + LABEL + ", 0) THEN " + LABEL).repeat(SLOTS_TRIED) + " ELSE '' END" + SHARED;
    /** The token comes last, because each assignment sees the ones before it. */
    private static final String RAISE = """
             ON DUPLICATE KEY UPDATE lease = IF(token < VALUES(token), VALUES(lease), lease),
            series = IF(token < VALUES(token), VALUES(series), series),
            stamped_at = IF(%s, VALUES(stamped_at), stamped_at), token = GREATEST(token, VALUES(token))""";

    MysqlFence() {
        super(Database.MYSQL);
    }

    @Override
    void stamp(Connection own, Stamp stamp) throws SQLException {
        List<Object> rows = stamp.bothRows();
        String insert = "INSERT INTO " + COLUMNS + " VALUES " + valuesOf(Stamp.ANY);
        if (stamp.exclusive()) {
            Sql.execute(own, insert + ", " + valuesOf(Stamp.WRITE) + RAISE.formatted("token <= VALUES(token)"), rows);
        } else {
            Sql.execute(own, insert + RAISE.formatted("TRUE"), rows.subList(0, 4));
            // It takes only a shared lock on a row that is there, and so passes the pins of other readers.
            Sql.execute(own, "INSERT IGNORE INTO " + COLUMNS + " VALUES " + valuesOf(Stamp.WRITE), rows.subList(4, 8));
        }
    }

    @Override
    Optional<Pin> pin(Connection transaction, Stamp stamp) throws SQLException {
        List<Object> parameters = new ArrayList<>(List.of(stamp.id()));
        for (int i = 0; i < SLOTS_TRIED; i++) {
            String slot = slot(
                    stamp.labelOf(stamp.pinnedSide()),
                    ThreadLocalRandom.current().nextInt(SLOTS));
            parameters.addAll(List.of(slot, slot));
        }
        parameters.addAll(List.of(stamp.id(), stamp.pinnedSide()));
        return queryPin(transaction, PIN, parameters);
    }

    /** The first pin's label is still there. */
    @Override
    Optional<Pin> pinAgain(Connection transaction, Stamp stamp) throws SQLException {
        return queryPin(transaction, SELECT + "NULL" + SHARED, List.of(stamp.id(), stamp.id(), stamp.pinnedSide()));
    }

    @Override
    void unlabel(Connection connection, String label) throws SQLException {
        Sql.execute(connection, "DO RELEASE_LOCK(?)", List.of(label));
    }

    @Override
    void evict(Connection own, Stamp stamp, Row row) throws SQLException {
        String database = Sql.query(own, "SELECT CRC32(DATABASE())", List.of(), result -> result.getLong(1) + ":")
                .get(0);
        List<String> labels = IntStream.range(0, SLOTS)
                .mapToObj(slot -> "holdfast:" + database + row.token() + slot(stamp.labelOf(row.side()), slot))
                .toList();
        String sql = "SELECT CONCAT_WS(',', " + Sql.list(SLOTS, "IFNULL(IS_USED_LOCK(?), 0)") + ")";
        String[] sessions = Sql.query(own, sql, labels, result -> result.getString(1))
                .get(0)
                .split(",", -1);
        // Only now, so that the sessions that were found pinned before any later stamp.
        if (read(own, stamp).stream().anyMatch(current -> current.token() >= stamp.token())) {
            return;
        }
        for (int slot = 0; slot < SLOTS; slot++) {
            long session = Long.parseLong(sessions[slot]);
            if (session == 0) {
                continue;
            }
            try (Statement kill = own.createStatement()) {
                // In one statement, so that a connection that has moved on is spared. The label is our own digits.
                kill.execute("KILL IF(IS_USED_LOCK('" + labels.get(slot) + "') = " + session + ", " + session + ", 0)");
            } catch (SQLException e) {
                if (e.getErrorCode() != UNKNOWN_THREAD) {
                    throw e;
                }
            }
        }
    }

    @Override
    String prune(String old) {
        return "DELETE f FROM " + TABLE + " a STRAIGHT_JOIN " + TABLE
                + " f ON f.id = a.id WHERE a.side = 'a' AND a.id IN (%s) AND a." + old;
    }

    private static String slot(long label, int slot) {
        return ":" + Long.toHexString(label) + ":" + slot;
    }
}
