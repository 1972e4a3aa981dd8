package dev.holdfast.jdbc.store;

import static dev.holdfast.contract.support.Waits.resultOf;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.contract.support.Waits;
import dev.holdfast.jdbc.sql.Connections;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.ReservedConnection;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.jdbc.sql.Tables;
import dev.holdfast.spi.Store;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A client whose rivals are so much nearer to the database that they write between any two of its statements. */
class BatcherTest {
    private final AtomicInteger serial = new AtomicInteger();
    private volatile Step beforeEachStatement = sql -> {};

    @ParameterizedTest
    @EnumSource
    void aStarvedCallIsWrittenOnceThoughNewerCallsShareItsRound(SqlProduct product) throws SQLException {
        try (Scene scene = new Scene(product)) {
            IntStream.range(0, 100)
                    .mapToObj(i -> change(scene.batcher, "other" + i))
                    .toList()
                    .forEach(Waits::resultOf);
            beforeEachStatement = sql -> {
                scene.changeUnreservedRows();
                // So every round has a call that is too new to count as starved.
                var unused = change(scene.batcher, "other" + serial.incrementAndGet() % 100);
            };

            assertThat(resultOf(change(scene.batcher, "a"))).isEqualTo(2);
        }
    }

    @Test
    void onMysqlAStarvedCallIsWrittenOnceThoughAnInsertOfItsRoundLosesItsRace() throws SQLException {
        try (Scene scene = new Scene(SqlProduct.MYSQL)) {
            beforeEachStatement = sql -> {
                scene.changeUnreservedRows();
                if (sql.startsWith("INSERT")) {
                    scene.insertRow("new" + serial.getAndIncrement());
                }
                var unused = change(scene.batcher, "new" + serial.get());
            };

            assertThat(resultOf(change(scene.batcher, "a"))).isEqualTo(2);
        }
    }

    /** Counts the writes of a name in its token, and returns that count. */
    private static CompletableFuture<Long> change(Batcher batcher, String name) {
        return batcher.submit(new Call<>(name, state -> {
            state.changed = true;
            return ++state.token;
        }));
    }

    private Connection watched(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        beforeEachStatement.run((String) arguments[0]);
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private interface Step {
        void run(String sql) throws SQLException;
    }

    /** A batcher that has written the name "a" once, and a rival's connection. */
    private final class Scene implements AutoCloseable {
        final Batcher batcher;
        private final Connection rival;
        private final Connections connections;
        private final Database kind;

        Scene(SqlProduct product) throws SQLException {
            SqlDatabase database = product.newDatabase();
            rival = database.connect();
            connections = new Connections(() -> watched(database.connect()), 1, Duration.ofSeconds(5));
            kind = connections.use(ReservedConnection::database);
            new Tables("store", kind).createIfMissing(rival);
            Messages messages = new Messages(kind, "c", new Store.Listener() {});
            batcher = new Batcher("calls", connections, LockTable.of(kind), messages);
            resultOf(change(batcher, "a"));
        }

        void changeUnreservedRows() throws SQLException {
            String sql = "UPDATE holdfast_locks SET version = ? WHERE reserved_until < " + kind.nowMicros();
            Sql.execute(rival, sql, List.of(LockTable.newVersion()));
        }

        void insertRow(String name) throws SQLException {
            RowState free = new RowState(name, LockRow.missing(0));
            LockTable table = LockTable.of(kind);
            Call<?> call = new Call<>(name, RowState::mark);
            LockRow read = requireNonNull(table.read(rival, List.of(call.key)).get(call.key));
            table.write(rival, List.of(new LockTable.Write(call, read, free, LockTable.newVersion())));
        }

        @Override
        public void close() throws SQLException {
            batcher.close();
            connections.close();
            rival.close();
        }
    }
}
