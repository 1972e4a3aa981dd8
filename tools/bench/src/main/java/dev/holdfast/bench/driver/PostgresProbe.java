package dev.holdfast.bench.driver;

import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The probe of PostgreSQL. Its work is spread over processes that come and go, so its CPU time is not measured. */
public record PostgresProbe(String url) implements ServerProbe {
    @Override
    public double cpuSeconds() {
        return Double.NaN;
    }

    @Override
    public int countNumbered(String prefix) {
        String sql =
                "SELECT COUNT(*) FROM holdfast_locks WHERE starts_with(convert_from(name, 'UTF8'), ?) AND lapses > "
                        + Database.POSTGRESQL.nowMicros();
        try (Connection connection = DriverManager.getConnection(url)) {
            return Sql.query(connection, sql, List.of(prefix), row -> row.getInt(1))
                    .get(0);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
