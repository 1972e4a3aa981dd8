package dev.holdfast.demo.app;

import dev.holdfast.testkit.redis.RedisConnection;
import java.util.Locale;
import java.util.Objects;

/** Stands for whatever a lock protects, such as an SQL database. It knows nothing of Holdfast. */
public final class Database implements AutoCloseable {
    // The check and the write must be one step. In SQL: UPDATE ... SET value = ?, token = ? WHERE ... AND token <= ?
    // Lua's numbers are exact to 2^53 only, so the tokens are compared as text of one length.
    private static final String FENCED_WRITE = """
            local row, value, token = KEYS[1], ARGV[1], ARGV[2]
            if token < (redis.call('HGET', row, 'token') or '') then
              return 0
            end
            redis.call('HSET', row, 'value', value, 'token', token)
            return 1
            """;

    private final RedisConnection connection;

    /** Opens the database on this loopback port. */
    public Database(int port) {
        connection = new RedisConnection(port);
    }

    /** Returns the value of a row, or zero if it was never written. */
    public int read(String row) {
        return connection.command("HGET", row, "value") instanceof String value ? Integer.parseInt(value) : 0;
    }

    /** Writes a row, whoever asks. */
    public void write(String row, int value) {
        connection.command("HSET", row, "value", Integer.toString(value));
    }

    /** Writes a row unless it has been written under a higher token, and tells whether it did. */
    public boolean writeFenced(String row, int value, long token) {
        String digits = String.format(Locale.ROOT, "%019d", token);
        return Objects.equals(connection.command("EVAL", FENCED_WRITE, "1", row, Integer.toString(value), digits), 1L);
    }

    @Override
    public void close() {
        connection.close();
    }
}
