package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.ConfigurationException;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Sweeper;
import dev.holdfast.spi.Names;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The statements on {@code holdfast_locks}. Each runs by itself in auto-commit, so a client that is frozen at any point
 * keeps no row locked, and each serves many names.
 */
abstract class LockTable {
    static final String TABLE = "holdfast_locks";
    static final String COLUMNS = "id, name, version, token, lapses, state, sole, mark, mark_lapses, mark_note";
    /**
     * A new row must be written this soon after it was found missing. Later, others might have used higher tokens in a row
     * that has been swept since, which takes {@link #DEAD_MICROS}.
     */
    static final long INSERT_MICROS = 5_000_000;

    private static final long DEAD_MICROS = 15_000_000;

    final String now;
    final String limitLockWait;

    LockTable(Database database) {
        now = database.nowMicros();
        limitLockWait = database.limitLockWait();
    }

    static LockTable of(Database database) {
        return switch (database) {
            case POSTGRESQL -> new PostgresLocks();
            case MYSQL, MARIADB -> new MysqlLocks();
            case H2 ->
                throw new ConfigurationException(
                        "Holdfast cannot keep its locks in H2. For tests, use the URI memory:");
        };
    }

    static long newVersion() {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    /** Finishes those of these calls, each on a name of its own, that need no reading. The rest are left as they are. */
    void tryUnread(Connection connection, List<Call<?>> calls, Message.Route route) throws SQLException {}

    /** Writes the states whose rows are still as they were read, and returns the keys of those that surely were. */
    abstract Set<String> write(Connection connection, List<Write> writes) throws SQLException;

    /** Returns the rows of these keys, missing ones too. */
    final Map<String, LockRow> read(Connection connection, Collection<String> keys) throws SQLException {
        Map<String, LockRow> rows = new HashMap<>();
        String sql = limitLockWait
                + "SELECT c.micros, l.id, version, token, lapses, state, mark, mark_lapses, reserved_by, reserved_until,"
                + " mark_note FROM (SELECT " + now + " AS micros) c LEFT JOIN " + TABLE + " l ON "
                + isAmong("l.id", keys.size());
        long time = Sql.query(connection, sql, among(keys), row -> {
                    if (row.getBytes(2) != null) {
                        rows.put(HexFormat.of().formatHex(row.getBytes(2)), rowOf(row));
                    }
                    return row.getLong(1);
                })
                .get(0);
        keys.forEach(key -> rows.putIfAbsent(key, LockRow.missing(time)));
        return rows;
    }

    /** Returns those of these keys whose rows another session has locked, or else those that may be being inserted. */
    final Set<String> lockedAmong(Connection connection, Collection<String> keys) throws SQLException {
        Set<String> locked = new HashSet<>();
        Set<String> missing = new HashSet<>();
        read(connection, keys).forEach((key, row) -> (row.exists() ? locked : missing).add(key));
        String sql = limitLockWait + "SELECT id FROM " + TABLE + " WHERE " + isAmong("id", keys.size())
                + " FOR UPDATE SKIP LOCKED";
        Sql.query(connection, sql, among(keys), row -> HexFormat.of().formatHex(row.getBytes(1)))
                .forEach(locked::remove);
        return locked.isEmpty() ? missing : locked;
    }

    /** Has other clients leave rows alone for a moment, unless one of them has asked for the same with an older call. */
    final void reserve(Connection connection, Collection<String> keys, long seniority, long micros)
            throws SQLException {
        String sql = updateByKey() + " SET version = ?, reserved_by = ?, reserved_until = "
                + now + " + ? WHERE " + isAmong("id", keys.size()) + " AND (reserved_until < " + now
                + " OR reserved_by > ?)";
        List<Object> parameters = new ArrayList<>(List.of(newVersion(), seniority, micros));
        parameters.addAll(among(keys));
        parameters.add(seniority);
        Sql.execute(connection, sql, parameters);
    }

    /** Returns the start of an update of the table by key, which need not outlast a crash. */
    abstract String updateByKey();

    final Names names(Connection connection, byte[] after, int count) throws SQLException {
        return namesWhere("lapses > " + now, connection, after, count);
    }

    final Names markedNames(Connection connection, long least, byte[] after, int count) throws SQLException {
        return namesWhere("mark_lapses > " + now + " AND mark >= " + least, connection, after, count);
    }

    private Names namesWhere(String condition, Connection connection, byte[] after, int count) throws SQLException {
        List<String> names = new ArrayList<>();
        String sql = limitLockWait + "SELECT id, name, " + condition + " FROM " + TABLE
                + " WHERE id > ? ORDER BY id LIMIT ?";
        // Other rows may far outnumber those that are wanted.
        int step = Math.max(count, 1000);
        List<String> keys = Sql.query(connection, sql, List.of(after, step), row -> {
            if (names.size() == count) {
                return "";
            } else if (row.getBoolean(3)) {
                names.add(new String(row.getBytes(2), UTF_8));
            }
            return HexFormat.of().formatHex(row.getBytes(1));
        });
        int read = keys.contains("") ? keys.indexOf("") : keys.size();
        return new Names(names, read == keys.size() && read < step ? "" : keys.get(read - 1));
    }

    final Sweeper sweeper() {
        // After the clock has stepped back, only the row keeps the tokens rising.
        String dead = "GREATEST(lapses, mark_lapses, token) < " + now + " - " + DEAD_MICROS;
        return new Sweeper(
                "SELECT id, " + dead + " FROM " + TABLE + " WHERE id > ?",
                "DELETE FROM " + TABLE + " WHERE id IN (%s) AND " + dead);
    }

    /** Returns the condition that a column is one of so many keys, whose parameters are {@link #among}. */
    abstract String isAmong(String column, int count);

    abstract List<?> among(Collection<String> keys);

    private static LockRow rowOf(ResultSet row) throws SQLException {
        byte[] note = row.getBytes(11);
        return new LockRow(
                row.getLong(1),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                new String(row.getBytes(6), UTF_8),
                row.getLong(7),
                row.getLong(8),
                note == null ? "" : new String(note, UTF_8),
                row.getLong(9),
                row.getLong(10));
    }

    /** A new state for a name, and the row that it was made from. */
    record Write(Call<?> first, LockRow read, RowState state, long version) {
        /** Returns the values of the {@link #COLUMNS}, then the version that was read, and the last moment for an insert. */
        List<Object> values() {
            return List.of(
                    first.id(),
                    first.name.getBytes(UTF_8),
                    version,
                    state.token,
                    state.lapses(),
                    state.text().getBytes(UTF_8),
                    state.sole(),
                    state.mark,
                    state.markLapses,
                    state.markNote.getBytes(UTF_8),
                    read.version(),
                    read.now() + INSERT_MICROS);
        }
    }
}
