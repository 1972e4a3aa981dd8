package dev.holdfast.jdbc.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** On MySQL and MariaDB a write tells only how many rows it has changed. If that is not all, the rows are read again. */
final class MysqlLocks extends LockTable {
    private static final String FIRST_ROW =
            "SELECT ? id, ? name, ? version, ? token, ? lapses, ? state, ? sole, ? mark,"
                    + " ? mark_lapses, ? mark_note, ? previous, ? latest";
    private static final String NEXT_ROW = " UNION ALL SELECT " + Sql.list(12, "?");

    MysqlLocks() {
        super(Database.MYSQL);
    }

    @Override
    Set<String> write(Connection connection, List<Write> writes) throws SQLException {
        String update = "UPDATE (%s) w STRAIGHT_JOIN " + TABLE
                + " l FORCE INDEX (PRIMARY) ON l.id = w.id AND l.version = w.previous"
                + " SET l.version = w.version, l.token = w.token, l.lapses = w.lapses, l.state = w.state, l.sole = w.sole,"
                + " l.mark = w.mark, l.mark_lapses = w.mark_lapses, l.mark_note = w.mark_note, l.reserved_until = 0";
        String insert = "INSERT IGNORE INTO " + TABLE + " (" + COLUMNS + ") SELECT " + COLUMNS + " FROM (%s) w WHERE "
                + now + " < latest";
        Map<Boolean, List<Write>> byExistence = writes.stream()
                .collect(Collectors.partitioningBy(one -> one.read().exists()));
        Set<String> written = new HashSet<>(run(connection, update, requireNonNull(byExistence.get(true))));
        written.addAll(run(connection, insert, requireNonNull(byExistence.get(false))));
        return written;
    }

    /** MySQL may scan a small table, and so wait for the locked rows of other names. */
    @Override
    String updateByKey() {
        return "UPDATE " + TABLE + " FORCE INDEX (PRIMARY)";
    }

    @Override
    String isAmong(String column, int count) {
        return column + " IN (" + Sql.list(count, "?") + ")";
    }

    @Override
    List<?> among(Collection<String> keys) {
        return keys.stream().map(HexFormat.of()::parseHex).toList();
    }

    /** Runs one statement for these writes, and returns the keys of those that surely were made. */
    private Set<String> run(Connection connection, String template, List<Write> writes) throws SQLException {
        if (writes.isEmpty()) {
            return Set.of();
        }
        List<Object> values =
                writes.stream().flatMap(one -> one.values().stream()).toList();
        int written =
                Sql.execute(connection, template.formatted(FIRST_ROW + NEXT_ROW.repeat(writes.size() - 1)), values);
        Map<String, Long> versions = writes.stream().collect(Collectors.toMap(one -> one.first().key, Write::version));
        if (written == 0 || written == writes.size()) {
            return written == 0 ? Set.of() : versions.keySet();
        }
        return read(connection, versions.keySet()).entrySet().stream()
                .filter(row -> Long.valueOf(row.getValue().version()).equals(versions.get(row.getKey())))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }
}
