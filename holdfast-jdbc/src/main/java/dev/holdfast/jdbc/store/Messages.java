package dev.holdfast.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Store;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Sends messages and keeps notices. A client that hears PostgreSQL's notifications gets those; for any other, a message
 * waits in {@code holdfast_messages} until its {@link Inbox} polls. A notice is a message for recipient zero.
 */
final class Messages {
    private static final String TABLE = "holdfast_messages";
    private static final long MESSAGE_MICROS = 2_000_000;
    private static final long NOTICE_MICROS = 3_000_000;
    /** A notification must be below 8,000 bytes. */
    private static final int MOST_NOTIFIED = 7000;

    private final Database database;
    private final String clientId;
    private final Store.Listener listener;
    private final String now;
    private volatile Message.Route route = Message.Route.POLL;

    Messages(Database database, String clientId, Store.Listener listener) {
        this.database = database;
        this.clientId = clientId;
        this.listener = listener;
        now = database.nowMicros();
    }

    static String channelOf(String clientId) {
        return "holdfast_" + Long.toHexString(Sql.numberOf(clientId));
    }

    /** Returns how others are to reach this client. */
    Message.Route route() {
        return route;
    }

    void route(Message.Route found) {
        route = found;
    }

    /** The calls that these follow have ended. If this fails, waiters still ask again by themselves. */
    void send(Connection connection, List<Message> news) throws SQLException {
        Map<String, List<String>> notified = new HashMap<>();
        Map<String, List<String>> stored = new HashMap<>();
        for (Message message : news) {
            if (message.recipient().equals(clientId)) {
                Message.deliver(message.text(), listener);
            } else {
                boolean fits = message.route() == Message.Route.NOTIFY
                        && encode(message.text()).length() < MOST_NOTIFIED;
                (fits ? notified : stored)
                        .computeIfAbsent(message.recipient(), one -> new ArrayList<>())
                        .add(message.text());
            }
        }
        for (Map.Entry<String, List<String>> recipient : notified.entrySet()) {
            notify(connection, recipient.getKey(), recipient.getValue());
        }
        List<Object> values = new ArrayList<>();
        stored.forEach((recipient, texts) -> values.addAll(List.of(
                Sql.numberOf(recipient),
                LockTable.newVersion(),
                String.join("\n", texts).getBytes(UTF_8))));
        if (!values.isEmpty()) {
            Sql.execute(connection, insert(stored.size(), MESSAGE_MICROS), values);
        }
    }

    int notify(Connection connection, String recipient, List<String> texts) throws SQLException {
        String sql =
                "SELECT set_config('synchronous_commit', 'off', true), pg_notify(?, text) FROM unnest(?::text[]) text";
        return Sql.execute(
                connection,
                sql,
                List.of(
                        channelOf(recipient),
                        texts.stream().map(Messages::encode).toArray(String[]::new)));
    }

    /** Returns this client's stored messages by their ids. They stay until they lapse, so that a poll writes nothing. */
    Map<Long, String> poll(Connection connection) throws SQLException {
        return read(connection, Sql.numberOf(clientId));
    }

    boolean post(Connection connection, String notice) throws SQLException {
        long id = Sql.numberOf(clientId);
        if (notice.isEmpty()) {
            Sql.execute(
                    connection,
                    database.limitLockWait() + "DELETE FROM " + TABLE + " WHERE recipient = 0 AND id = ?",
                    List.of(id));
        } else {
            String replace = database == Database.POSTGRESQL
                    ? " ON CONFLICT (recipient, id) DO UPDATE SET lapses = excluded.lapses, body = excluded.body"
                    : " ON DUPLICATE KEY UPDATE lapses = VALUES(lapses), body = VALUES(body)";
            Sql.execute(
                    connection,
                    insert(1, NOTICE_MICROS) + replace,
                    List.of(0L, id, (clientId + " " + notice).getBytes(UTF_8)));
        }
        return true;
    }

    Map<String, String> notices(Connection connection) throws SQLException {
        return read(connection, 0).values().stream()
                .map(body -> body.split(" ", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (one, other) -> one));
    }

    /** Deletes by key what a plain read has found, so that on MySQL it locks no range that a message is to go into. */
    void sweep(Connection connection) throws SQLException {
        String lapsed = " WHERE lapses < " + now;
        List<List<Long>> keys;
        do {
            keys = Sql.query(
                    connection,
                    database.limitLockWait() + "SELECT recipient, id FROM " + TABLE + lapsed + " LIMIT 200",
                    List.of(),
                    row -> List.of(row.getLong(1), row.getLong(2)));
            if (!keys.isEmpty()) {
                String which = String.join(" OR ", Collections.nCopies(keys.size(), "(recipient = ? AND id = ?)"));
                Sql.execute(
                        connection,
                        database.limitLockWait() + "DELETE FROM " + TABLE + lapsed + " AND (" + which + ")",
                        keys.stream().flatMap(List::stream).toList());
            }
        } while (keys.size() == 200);
    }

    /** A notification is text in the database's encoding, which may lack the name's characters. */
    static String decode(String payload) {
        return URLDecoder.decode(payload, UTF_8);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private String insert(int rows, long micros) {
        return database.limitLockWait() + "INSERT INTO " + TABLE + " (recipient, id, lapses, body) VALUES "
                + Sql.list(rows, "(?, ?, " + now + " + " + micros + ", ?)");
    }

    private Map<Long, String> read(Connection connection, long recipient) throws SQLException {
        String sql =
                database.limitLockWait() + "SELECT id, body FROM " + TABLE + " WHERE recipient = ? AND lapses > " + now;
        return Sql.query(
                        connection,
                        sql,
                        List.of(recipient),
                        row -> Map.entry(row.getLong(1), new String(row.getBytes(2), UTF_8)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
