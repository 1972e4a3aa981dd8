package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.StoreUnavailableException;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.spi.HistoryStore.Page;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The history's rows. A row's key is its offset in an endless log, counted in bytes, so the size of the history is the
 * distance from its first row to the head. Only one thread may use it.
 */
final class HistoryTable {
    /** What a row and its index entry take besides the text. */
    private static final int ROW_BYTES = 80;

    private static final int READ_BYTES = 256 << 10;
    private static final int TRIM_ROWS = 500;
    private static final int TRIM_STEPS = 8;

    private record Row(long place, long written, long lapses) {}

    private record Head(long nextPlace, long cutAt, long now) {}

    private final Database database;
    private final Tables tables;
    private boolean exists;

    /** The oldest row when this client last looked. Others only remove rows, so it says when to look again. */
    private Row oldest = new Row(0, 0, 0);

    HistoryTable(Database database) {
        this.database = database;
        tables = new Tables("history", database);
    }

    long open(Connection connection) throws SQLException {
        tables.createIfMissing(connection);
        if (findHead(connection).isEmpty()) {
            // Beyond any rows that have outlived an emptied head.
            String row = "INTO holdfast_history_head (id, next_place, cut_at)" + " SELECT 1, COALESCE(MAX(place) + "
                    + READ_BYTES + ", 0), 0 FROM holdfast_history";
            execute(connection, isPostgres() ? "INSERT " + row + " ON CONFLICT DO NOTHING" : "INSERT IGNORE " + row);
        }
        oldest = new Row(0, 0, 0);
        trim(connection, 0, head(connection).now);
        return head(connection).now;
    }

    Page append(Connection connection, String text, long keepMillis, long maxBytes) throws SQLException {
        byte[] body = text.getBytes(UTF_8);
        long size = (long) body.length + ROW_BYTES;
        long end = advanceHead(connection, size);
        String now = database.nowMicros();
        execute(
                connection,
                "INSERT INTO holdfast_history (place, written, lapses, body) VALUES (?, " + now + ", " + now
                        + " + ?, ?)",
                end - size,
                keepMillis * 1000,
                body);
        Head head = head(connection);
        if (oldest.place < end - maxBytes || oldest.lapses <= head.now) {
            // Somewhat more than is needed, so that a full history is not trimmed at every append.
            trim(connection, end - maxBytes + maxBytes / 32, head.now);
            head = head(connection);
        }
        return Page.empty(head.cutAt, head.now);
    }

    Page read(Connection connection, String cursor) throws SQLException {
        // Looking first keeps errors out of the server's log. After a failure it looks again.
        boolean present = exists || tables.exist(connection);
        exists = false;
        Head head = present ? findHead(connection).orElse(null) : null;
        if (head == null) {
            return Page.empty(
                    0,
                    Sql.query(connection, "SELECT " + database.nowMicros(), List.of(), row -> row.getLong(1))
                            .get(0));
        }
        long last = cursor.isEmpty() ? head.nextPlace - 1 : Long.parseLong(cursor);
        List<String> texts = Sql.query(
                connection,
                "SELECT body FROM holdfast_history WHERE place > ? AND place <= ? ORDER BY place",
                List.of(last - READ_BYTES, last),
                row -> new String(row.getBytes(1), UTF_8));
        List<Row> older = rows(connection, "WHERE place <= ? ORDER BY place DESC LIMIT 1", last - READ_BYTES);
        exists = true;
        // A slow writer may fill an earlier place up to a time-out after a quick one has filled a later place.
        long olderUntil = older.isEmpty() ? 0 : older.get(0).written + TimeUnit.SECONDS.toMicros(10);
        return new Page(
                String.join("", texts),
                older.isEmpty() ? "" : Long.toString(older.get(0).place),
                olderUntil,
                head.cutAt,
                head.now);
    }

    private long advanceHead(Connection connection, long size) throws SQLException {
        List<Long> end;
        if (isPostgres()) {
            String sql =
                    "UPDATE holdfast_history_head SET next_place = next_place + ? WHERE id = 1 RETURNING next_place";
            end = Sql.query(connection, database.limitLockWait() + sql, List.of(size), row -> row.getLong(1));
        } else {
            String sql = "UPDATE holdfast_history_head SET next_place = LAST_INSERT_ID(next_place + ?) WHERE id = 1";
            end = Sql.execute(connection, sql, List.of(size)) == 0
                    ? List.of()
                    : Sql.query(connection, "SELECT LAST_INSERT_ID()", List.of(), row -> row.getLong(1));
        }
        return end.stream().findFirst().orElseThrow(HistoryTable::noHead);
    }

    /** Removes rows from the front, for as long as they have lapsed or lie before this place. */
    private void trim(Connection connection, long keepFrom, long now) throws SQLException {
        for (int step = 0; step < TRIM_STEPS; step++) {
            List<Row> front = rows(connection, "WHERE place >= ? ORDER BY place LIMIT " + TRIM_ROWS, 0);
            List<Row> going = front.stream()
                    .takeWhile(row -> row.place < keepFrom || row.lapses <= now)
                    .toList();
            if (!going.isEmpty()) {
                Row last = going.get(going.size() - 1);
                if (last.lapses > now) {
                    execute(connection, "UPDATE holdfast_history_head SET cut_at = GREATEST(cut_at, ?)", last.written);
                }
                execute(connection, "DELETE FROM holdfast_history WHERE place <= ?", last.place);
            }
            if (going.size() < TRIM_ROWS) {
                oldest = going.size() < front.size() ? front.get(going.size()) : oldest;
                return;
            }
        }
    }

    private Head head(Connection connection) throws SQLException {
        return findHead(connection).orElseThrow(HistoryTable::noHead);
    }

    private Optional<Head> findHead(Connection connection) throws SQLException {
        String sql = "SELECT next_place, cut_at, " + database.nowMicros() + " FROM holdfast_history_head WHERE id = 1";
        return Sql.query(connection, sql, List.of(), row -> new Head(row.getLong(1), row.getLong(2), row.getLong(3)))
                .stream()
                .findFirst();
    }

    private static List<Row> rows(Connection connection, String which, long place) throws SQLException {
        return Sql.query(
                connection,
                "SELECT place, written, lapses FROM holdfast_history " + which,
                List.of(place),
                row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3)));
    }

    private void execute(Connection connection, String sql, Object... parameters) throws SQLException {
        Sql.execute(connection, database.limitLockWait() + sql, List.of(parameters));
    }

    private boolean isPostgres() {
        return database == Database.POSTGRESQL;
    }

    private static StoreUnavailableException noHead() {
        return new StoreUnavailableException("the table holdfast_history_head has been emptied");
    }
}
