package dev.holdfast.jdbc.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.Request;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.VersionOne;
import dev.holdfast.testkit.format.VersionOneContract;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixtures of format 1, and what this release makes of the changes that a later one is allowed. */
class VersionOneTest {
    private static final List<List<String>> LOCKS =
            FrozenFile.read(VersionOneTest.class, "format-1/locks.txt", 0x6ac51eeeL);
    private static final List<List<String>> MESSAGES =
            FrozenFile.read(VersionOneTest.class, "format-1/messages.txt", 0xf7086e6fL);
    private static final long FAR = 4_102_444_800_000_000L;

    @Nested
    class OnPostgres extends Cases {
        OnPostgres() {
            super(SqlProduct.POSTGRESQL.newDatabase());
        }
    }

    @Nested
    class OnMysql extends Cases {
        OnMysql() {
            super(SqlProduct.MYSQL.newDatabase().withDriver("mysql"));
        }
    }

    abstract static class Cases extends VersionOneContract {
        private final SqlDatabase database;

        Cases(SqlDatabase database) {
            super(new JdbcStoreProvider(), database.url(), 1_767_225_600_000_123L);
            this.database = database;
        }

        @Override
        protected void load() {
            for (List<String> row : LOCKS) {
                long lapses = row.get(5).length() > 2 ? FAR : 1;
                execute(
                        "INSERT INTO holdfast_locks (id, name, token, sole, mark, state, version, lapses, mark_lapses) VALUES (?, ?, ?, ?, ?, ?, 1, ?, ?)",
                        List.of(
                                HexFormat.of().parseHex(row.get(0)),
                                row.get(1).getBytes(UTF_8),
                                Long.valueOf(row.get(2)),
                                Long.valueOf(row.get(3)),
                                Long.valueOf(row.get(4)),
                                row.get(5).getBytes(UTF_8),
                                lapses,
                                row.get(4).equals("0") ? 0 : FAR));
            }
            insertMessage(MESSAGES.get(0));
        }

        @Override
        protected void assertFormOfFixture() {
            assertThat(query(
                            "SELECT id, name, sole, mark, state FROM holdfast_locks",
                            row -> form(
                                    HexFormat.of().formatHex(row.getBytes(1)),
                                    new String(row.getBytes(2), UTF_8),
                                    row.getString(3),
                                    row.getString(4),
                                    new String(row.getBytes(5), UTF_8))))
                    .hasSameElementsAs(LOCKS.stream()
                            .map(row -> form(row.get(0), row.get(1), row.get(3), row.get(4), row.get(5)))
                            .toList());
            assertThat(query(
                            "SELECT recipient, id, body FROM holdfast_messages",
                            row -> List.of(row.getString(1), row.getString(2), new String(row.getBytes(3), UTF_8))))
                    .containsExactly(MESSAGES.get(0));
        }

        @Test
        void messagesAreUnderstoodWithFurtherFieldsAndUnknownOnesAreDropped() {
            String holder = VersionOne.HOLDER;
            resultOf(open(uri, holder)
                    .acquire(new Request("a", holder + ":2", 60_000, VersionOne.SHOP, Share.EXCLUSIVE, false)));

            insertMessage(MESSAGES.get(1));

            eventually(() -> assertThat(heard)
                    .containsExactly("wake a|b " + holder + ":1", "revoked a " + holder + ":2 7 100% stuck"));
        }

        @ParameterizedTest
        @ValueSource(strings = {"2\nanything\n", "1\npromised to somebody\n"})
        void aStateOfALaterReleaseHoldsItsNameAndIsLeftAlone(String state) {
            load();
            execute("UPDATE holdfast_locks SET state = ?, sole = 0", List.of(state.getBytes(UTF_8)));

            assertThat(admits("readers", Share.READ)).isFalse();
            assertThat(resultOf(store.release("exclusive", VersionOne.HOLDER + ":1")))
                    .isFalse();

            assertThat(resultOf(store.holder("readers")).orElseThrow().entry()).isNull();
            assertThat(query("SELECT state FROM holdfast_locks", row -> new String(row.getBytes(1), UTF_8)))
                    .containsOnly(state);
        }

        private static List<String> form(String id, String name, String sole, String mark, String state) {
            return List.of(
                    id, name, sole, mark, state.replaceAll(" \\d{16}", " N").replace(" notify ", " poll "));
        }

        private void insertMessage(List<String> row) {
            execute(
                    "INSERT INTO holdfast_messages VALUES (?, ?, ?, ?)",
                    List.of(
                            Long.valueOf(row.get(0)),
                            Long.valueOf(row.get(1)),
                            FAR,
                            row.get(2).getBytes(UTF_8)));
        }

        private void execute(String sql, List<?> parameters) {
            try (Connection connection = database.connect()) {
                Sql.execute(connection, sql, parameters);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        private <T> List<T> query(String sql, Sql.RowReader<T> reader) {
            try (Connection connection = database.connect()) {
                return Sql.query(connection, sql, List.of(), reader);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
