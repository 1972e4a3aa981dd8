package dev.holdfast.jdbc.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.History;
import dev.holdfast.Holdfast;
import dev.holdfast.contract.support.Clients;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.HistoryStore;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.HistoryOne;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The history's tables, and a database that does not take it. */
@ParameterizedClass
@EnumSource(SqlProduct.class)
class SqlHistoryTest {
    private static final Duration HOUR = ofHours(1);
    private static final long CAP = 32 << 20;

    private final SqlDatabase database;
    private final String uri;

    SqlHistoryTest(SqlProduct product) {
        database = product.newDatabase();
        uri = database.url() + "&history=24h";
    }

    @Test
    void aReaderCreatesNoTableAndIsToldThatNothingWasRecorded() {
        try (Holdfast reader = Holdfast.connect(database.url())) {
            assertThat(reader.admin().history("*", HOUR, 1).keptSince()).isEmpty();
        }
        assertThatThrownBy(() -> database.rows("SELECT place FROM holdfast_history"))
                .hasMessageContaining("exist");
    }

    @Test
    void theFixtureIsReadAndItsFormIsStillWritten() throws SQLException {
        List<List<String>> rows = FrozenFile.read(SqlHistoryTest.class, "format-1/history.txt", 0x0f2ca6e1L);
        try (Holdfast client = Holdfast.connect(uri);
                Connection connection = database.connect()) {
            resultOf(logOf(client).openHistory());
            database.execute("DELETE FROM holdfast_history_head");
            Sql.execute(
                    connection,
                    "INSERT INTO holdfast_history VALUES ("
                            + String.join(", ", rows.get(0).subList(0, 3)) + ", ?)",
                    List.of(rows.get(0).get(3).getBytes(UTF_8)));
            database.execute("INSERT INTO holdfast_history_head VALUES (" + String.join(", ", rows.get(1)) + ")");
            HistoryOne.assertRead(client);
            database.execute("DELETE FROM holdfast_history");

            HistoryOne.assertWritten(
                    client, () -> resultOf(logOf(client).readHistory("")).text());
            assertThat(database.number("SELECT MIN(place) FROM holdfast_history"))
                    .hasToString(rows.get(1).get(1));
        }
    }

    @Test
    void aMillionHoldsOfTwoClientsLeaveTheTableUnderTheCap() {
        try (Holdfast a = Holdfast.connect(uri);
                Holdfast b = Holdfast.connect(uri)) {
            resultOf(logOf(b).openHistory());
            long now = resultOf(logOf(a).openHistory());
            for (int batch = 0; batch < 1000; batch += 2) {
                resultOf(CompletableFuture.allOf(append(a, batch, now), append(b, batch + 1, now)));
            }

            History history = a.admin().history("order:999999", HOUR, 10);
            assertThat(history.holds()).hasSize(1);
            assertThat(history.isFull()).isTrue();
        }
        assertThat(database.number("SELECT SUM(LENGTH(body)) FROM holdfast_history"))
                .isBetween(CAP * 9 / 10, CAP);
    }

    @Test
    void anAccountThatMayNotKeepItIsWarnedWithTheTablesAndStillGetsLocks() {
        Holdfast.connect(database.url()).close();
        SqlDatabase stranger = database.asNewUser();
        for (String table : List.of("holdfast_locks", "holdfast_messages")) {
            database.asAdministrator()
                    .execute("GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO " + stranger.user());
        }
        try (Clients clients = new Clients(SqlFixture.of(stranger, stranger.url() + "&history=1h"))) {
            Holdfast client = clients.connect();

            eventually(() -> assertThat(clients.logged("CREATE TABLE IF NOT EXISTS holdfast_history "))
                    .hasSize(1));
            for (int i = 0; i < 20; i++) {
                client.getMutex("x").tryAcquire().orElseThrow().close();
            }
        }
    }

    @Test
    void locksDoNotWaitForABlockedHistoryWhichThenCatchesUp() throws SQLException {
        try (Holdfast client = Holdfast.connect(uri);
                Connection blocker = database.connect()) {
            resultOf(logOf(client).openHistory());
            blocker.setAutoCommit(false);
            Sql.execute(blocker, "UPDATE holdfast_history_head SET cut_at = 1", List.of());

            Waits.throughout(
                    ofMillis(1500),
                    () -> client.getMutex("x").tryAcquire().orElseThrow().close());
            client.getMutex("last").tryAcquire().orElseThrow().close();
            assertThat(database.number("SELECT COUNT(*) FROM holdfast_history")).isZero();
            blocker.rollback();

            eventually(() ->
                    assertThat(client.admin().history("last", HOUR, 1).holds()).hasSize(1));
        }
    }

    private static CompletableFuture<?> append(Holdfast client, int batch, long now) {
        String records = IntStream.range(batch * 1000, (batch + 1) * 1000)
                .mapToObj(i -> "r|order:" + i + "|x|" + (now + i) + "|0|400|100|main|\n")
                .collect(Collectors.joining());
        String header = "#1|w|" + batch + "|" + now + "|86400000|" + CAP + "|0\nc|shop|box|1\n";
        return logOf(client).appendHistory(header + records, 86_400_000, CAP);
    }

    private static HistoryStore logOf(Holdfast client) {
        return (HistoryStore) ((EngineAccess) client).connectedStore().orElseThrow();
    }
}
