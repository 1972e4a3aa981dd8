package dev.holdfast.jdbc.fence;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.testkit.sql.SqlDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** A stock of ten behind a fence, and two instances, each with its own client and fence. A frozen one just stops. */
abstract class FenceScenario {
    static final String NAME = "stock";

    final SqlDatabase database;
    final Holdfast first;
    final Holdfast second;
    final Fence fence;
    final Fence otherFence;
    private final List<AutoCloseable> toClose = new ArrayList<>();

    FenceScenario(SqlDatabase database) {
        this.database = database;
        database.execute("CREATE TABLE stock (id INT PRIMARY KEY, remaining INT)", "INSERT INTO stock VALUES (1, 10)");
        String store = "memory:" + UUID.randomUUID();
        first = closing(Holdfast.connect(store));
        second = closing(Holdfast.connect(store));
        fence = closing(Fence.open(database.dataSource()));
        otherFence = closing(Fence.open(database.dataSource()));
    }

    @AfterEach
    void closeAll() throws Exception {
        for (int i = toClose.size() - 1; i >= 0; i--) {
            toClose.get(i).close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        toClose.add(resource);
        return resource;
    }

    Connection connect() throws SQLException {
        return closing(database.connect());
    }

    static Lease take(Holdfast client) {
        return client.getMutex(NAME).tryAcquire().orElseThrow();
    }

    static Lease read(Holdfast client) {
        return client.getReadWriteLock(NAME).readSide().tryAcquire().orElseThrow();
    }

    /** Has the store forget the grant, as in a failover. Its holder's lease stays valid, so only the fence can help. */
    void loseGrant() {
        MemoryControl.of(first).delete(NAME);
    }

    void sellAsSuccessor() throws SQLException {
        try (Lease lease = take(second);
                Connection connection = database.connect();
                Fence.Transaction transaction = otherFence.begin(connection, lease)) {
            write(connection, count(connection) - 1);
            transaction.commit();
        }
    }

    static int count(Connection connection) throws SQLException {
        return Sql.query(connection, "SELECT remaining FROM stock", List.of(), row -> row.getInt(1))
                .get(0);
    }

    static void write(Connection connection, int remaining) throws SQLException {
        Sql.execute(connection, "UPDATE stock SET remaining = ?", List.of(remaining));
    }

    long remaining() {
        return database.number("SELECT remaining FROM stock");
    }
}
