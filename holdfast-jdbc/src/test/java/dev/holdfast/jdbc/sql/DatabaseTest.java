package dev.holdfast.jdbc.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseTest {
    @ParameterizedTest
    @CsvSource({
        "PostgreSQL, PostgreSQL 15.8 on x86_64-pc-linux-gnu, POSTGRESQL",
        "MySQL, 8.4.2, MYSQL",
        "MySQL, 10.11.6-MariaDB-0+deb12u1, MARIADB",
        "MariaDB, 11.4.3-MariaDB, MARIADB"
    })
    void theServerDecidesAndNotTheDriver(String product, String version, Database expected) {
        assertThat(Database.of(product, version)).isEqualTo(expected);
    }

    @Test
    void recognisesH2() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
            assertThat(Database.of(connection)).isEqualTo(Database.H2);
        }
    }

    @ParameterizedTest
    @CsvSource({"PostgreSQL, CockroachDB CCL v24.1.0", "MySQL, 8.0.11-TiDB-v8.1.0"})
    void refusesALookAlikeByName(String product, String version) {
        assertThatThrownBy(() -> Database.of(product, version))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(version);
    }

    @Test
    void refusesAnyOtherByName() {
        Connection oracle = answering(Connection.class, answering(DatabaseMetaData.class, "Oracle"));

        assertThatThrownBy(() -> Database.of(oracle))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("\"Oracle\"");
    }

    private static <T> T answering(Class<T> type, Object answer) {
        return type.cast(Proxy.newProxyInstance(
                DatabaseTest.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> answer));
    }
}
