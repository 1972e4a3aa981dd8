package dev.holdfast.jdbc.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlStatementTest {

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mariadb"})
    void aWriteIsOneRequest(String driver) throws SQLException {
        SqlDatabase database = SqlProduct.MYSQL.newDatabase().withDriver(driver);
        database.execute("CREATE TABLE item (id INT PRIMARY KEY)");
        try (Connection connection = database.connect()) {
            for (String write :
                    List.of("INSERT INTO item VALUES (1)", "UPDATE item SET id = 2", "DELETE FROM item WHERE id = 2")) {
                long before = requestsOf(connection);

                assertThat(Sql.execute(connection, write, List.of())).isOne();

                // The question counts itself.
                assertThat(requestsOf(connection) - before - 1).as(write).isOne();
            }
        }
    }

    private static long requestsOf(Connection connection) throws SQLException {
        return Sql.query(connection, "SHOW SESSION STATUS LIKE 'Questions'", List.of(), row -> row.getLong(2))
                .get(0);
    }
}
