package dev.holdfast.jdbc.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sweeper;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Writes lock their rows in the order of their keys, so a statement that took any other could deadlock with them. */
class PostgresLocksTest {
    private final SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();

    @AutoClose
    private Connections connections;

    private List<String> keys;

    @BeforeEach
    void fillALargeTableAndNoteEachChange() throws SQLException {
        connections = new Connections(database::connect, 1, Duration.ofSeconds(30));
        try (Connection connection = database.connect()) {
            new Tables("store", Database.POSTGRESQL).createIfMissing(connection);
        }
        database.execute(
                "INSERT INTO holdfast_locks (id, name, version, token, lapses, state, sole)"
                        + " SELECT sha256(i::text::bytea), '', 1, 1, 1, repeat('x', 200)::bytea, 0"
                        + " FROM generate_series(1, 5000) i",
                "ANALYZE holdfast_locks",
                "CREATE TABLE changes (place SERIAL, id BYTEA)",
                "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql"
                        + " AS 'BEGIN INSERT INTO changes (id) VALUES (OLD.id); RETURN OLD; END'",
                "CREATE TRIGGER note BEFORE UPDATE OR DELETE ON holdfast_locks FOR EACH ROW EXECUTE FUNCTION note()");
        keys = database.rows("SELECT encode(id, 'hex') FROM holdfast_locks ORDER BY id LIMIT 20");
    }

    @Test
    void aReservationLocksRowsInTheOrderOfTheirKeys() throws SQLException {
        try (Connection connection = database.connect()) {
            new PostgresLocks().reserve(connection, keys, 1, 1000);
        }

        assertThat(changed()).hasSize(20).isEqualTo(keys);
    }

    @Test
    void aSweepLocksRowsInTheOrderOfTheirKeys() throws SQLException {
        Sweeper sweeper = new PostgresLocks().sweeper();

        // It starts at a random place, which may be past the last row.
        while (changed().isEmpty()) {
            connections.use(sweeper::step);
        }

        assertThat(changed()).isSorted();
    }

    private List<String> changed() {
        return database.rows("SELECT encode(id, 'hex') FROM changes ORDER BY place");
    }
}
