package dev.holdfast.testkit.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlServerTest {
    @ParameterizedTest
    @EnumSource
    void keepsDatabasesApartFreezesAndSurvivesACrash(SqlProduct product) throws SQLException {
        try (SqlServer server = product.start()) {
            SqlDatabase database = server.newDatabase();
            database.execute("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (7)");
            assertThatThrownBy(() -> server.newDatabase().rows("SELECT n FROM t"))
                    .hasMessageContaining("exist");
            assertThatThrownBy(() -> database.asNewUser().rows("SELECT n FROM t"))
                    .hasMessageContaining("denied");

            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                connection.setNetworkTimeout(Runnable::run, 300);
                server.freeze();
                assertThatThrownBy(() -> statement.execute("SELECT 1")).isInstanceOf(SQLException.class);
            }
            server.revive();
            assertThat(database.number("SELECT n FROM t")).isEqualTo(7);

            server.stop();
            assertThatThrownBy(database::connect).isInstanceOf(SQLException.class);
            server.revive();
            assertThat(database.number("SELECT n FROM t")).isEqualTo(7);
        }
    }
}
