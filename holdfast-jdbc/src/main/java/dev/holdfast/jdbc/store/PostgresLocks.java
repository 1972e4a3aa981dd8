package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Answer;
import dev.holdfast.spi.Request;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * On PostgreSQL a statement takes its names as arrays. A free name is granted, and a lone grant released, without being
 * read first, so an uncontended cycle is two round trips.
 */
final class PostgresLocks extends LockTable {
    private final String grant;
    private final String release;
    private final String write;

    PostgresLocks() {
        super(Database.POSTGRESQL);
        // A row that is busy or reserved is not touched, so a refusal neither locks nor logs anything.
        grant = """
                WITH asked AS MATERIALIZED (
                  SELECT a.*, %1$s AS micros FROM unnest(?::bytea[], ?::bytea[], ?::bigint[], ?::bigint[], ?::bigint[],
                    ?::bigint[], ?::bytea[], ?::bytea[]) a (id, name, version, sole, lease, spare, head, tail)),
                granted AS MATERIALIZED (
                  SELECT a.*, l.version AS previous, GREATEST(l.token + 1, a.micros) AS first
                  FROM asked a LEFT JOIN LATERAL (SELECT * FROM %2$s l WHERE l.id = a.id LIMIT 1) l ON true
                  WHERE l.id IS NULL OR (l.lapses <= a.micros AND l.reserved_until <= a.micros))
                INSERT INTO %2$s AS l (id, name, version, token, lapses, state, sole)
                SELECT id, name, version, first + spare, micros + lease,
                  convert_to(E'1\\nheld ' || first || ' ' || (micros + lease), 'UTF8') || head
                    || convert_to(micros::text, 'UTF8') || tail, sole
                FROM granted ORDER BY id
                ON CONFLICT (id) DO UPDATE SET version = excluded.version, token = excluded.token, lapses = excluded.lapses,
                  state = excluded.state, sole = excluded.sole
                WHERE l.version = (SELECT previous FROM granted g WHERE g.id = l.id)
                RETURNING id, token""".formatted(now, TABLE);
        release = """
                UPDATE %2$s l SET version = r.version, lapses = %1$s, state = convert_to(E'1\\n', 'UTF8'), sole = 0
                FROM unnest(?::bytea[], ?::bigint[], ?::bigint[]) r (id, version, sole)
                WHERE l.id = r.id AND l.sole = r.sole AND l.lapses > %1$s RETURNING l.id""".formatted(now, TABLE);
        write = """
                WITH w AS (SELECT * FROM unnest(?::bytea[], ?::bytea[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[],
                  ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[], ?::bigint[], ?::bigint[]) w (%3$s, previous, latest)),
                updated AS (
                  UPDATE %2$s l SET version = w.version, token = w.token, lapses = w.lapses, state = w.state, sole = w.sole,
                    mark = w.mark, mark_lapses = w.mark_lapses, mark_note = w.mark_note, reserved_until = 0
                  FROM w WHERE l.id = w.id AND l.version = w.previous RETURNING l.id),
                inserted AS (
                  INSERT INTO %2$s (%3$s) SELECT %3$s FROM w WHERE previous = 0 AND %1$s < latest
                  ON CONFLICT DO NOTHING RETURNING id)
                SELECT id FROM updated UNION ALL SELECT id FROM inserted""".formatted(now, TABLE, COLUMNS);
    }

    @Override
    void tryUnread(Connection connection, List<Call<?>> calls, Message.Route route) throws SQLException {
        Map<String, Call<?>> byKey = new HashMap<>();
        List<List<Object>> releases = new ArrayList<>();
        List<List<Object>> requests = new ArrayList<>();
        for (Call<?> call : calls) {
            byKey.put(call.key, call);
            Request request = call.request;
            if (call.releases != null) {
                releases.add(List.of(call.id(), newVersion(), Sql.numberOf(call.releases)));
            } else if (request != null && request.ticket() == 0 && request.beside() == null) {
                requests.add(grantValues(call, request, route));
            }
        }
        if (!releases.isEmpty()) {
            Sql.query(connection, settings(false) + release, columnsOf(releases), PostgresLocks::keyOf)
                    .forEach(key -> requireNonNull(byKey.get(key)).finish(true));
        }
        if (!requests.isEmpty()) {
            Sql.query(
                            connection,
                            settings(true) + grant,
                            columnsOf(requests),
                            row -> Map.entry(keyOf(row), row.getLong(2)))
                    .forEach(granted -> {
                        Call<?> call = requireNonNull(byKey.get(granted.getKey()));
                        int spare = requireNonNull(call.request).spareTokens();
                        call.finish(new Answer.Granted(granted.getValue() - spare, spare, false));
                    });
        }
    }

    @Override
    Set<String> write(Connection connection, List<Write> writes) throws SQLException {
        boolean mustLast = writes.stream().anyMatch(one -> one.state().mustLast);
        List<Object> columns = columnsOf(writes.stream().map(Write::values).toList());
        return Set.copyOf(Sql.query(connection, settings(mustLast) + write, columns, PostgresLocks::keyOf));
    }

    @Override
    String updateByKey() {
        return settings(false) + Database.POSTGRESQL.lockInKeyOrder() + "UPDATE " + TABLE;
    }

    @Override
    String isAmong(String column, int count) {
        return column + " = ANY (?)";
    }

    @Override
    List<?> among(Collection<String> keys) {
        return List.<Object>of(
                (Object) keys.stream().map(HexFormat.of()::parseHex).toArray(byte[][]::new));
    }

    /**
     * A change that need not last does not wait for the disk: the next grant's commit takes it along. Planning costs
     * more than running, so the plan is kept. One that was made while the table was small must not scan it when it is large.
     */
    private static String settings(boolean mustLast) {
        return "SELECT set_config('lock_timeout', '1s', true), set_config('plan_cache_mode', 'force_generic_plan', true),"
                + " set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),"
                + " set_config('enable_mergejoin', 'off', true)"
                + (mustLast ? "; " : ", set_config('synchronous_commit', 'off', true); ");
    }

    /** The statement puts the numbers that only it knows between the parts of {@link RowText}'s line. */
    private static List<Object> grantValues(Call<?> call, Request request, Message.Route route) {
        return List.of(
                call.id(),
                call.name.getBytes(UTF_8),
                newVersion(),
                Sql.numberOf(request.id()),
                request.leaseMillis() * RowState.MILLI,
                (long) request.spareTokens(),
                (" " + request.id() + " " + request.share() + " " + route + " ").getBytes(UTF_8),
                (" " + request.spareTokens() + " " + request.claimant().encode() + "\n").getBytes(UTF_8));
    }

    /** Turns rows of numbers and bytes into an array for each column. */
    private static List<Object> columnsOf(List<List<Object>> rows) {
        List<Object> columns = new ArrayList<>();
        for (int i = 0; i < rows.get(0).size(); i++) {
            int column = i;
            Stream<Object> values = rows.stream().map(row -> row.get(column));
            columns.add(
                    rows.get(0).get(i) instanceof Long
                            ? values.mapToLong(Long.class::cast).toArray()
                            : values.toArray(byte[][]::new));
        }
        return columns;
    }

    private static String keyOf(ResultSet row) throws SQLException {
        return HexFormat.of().formatHex(row.getBytes(1));
    }
}
