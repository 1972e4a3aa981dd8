package dev.holdfast.jdbc.fence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.jdbc.Fence;
import dev.holdfast.testkit.sql.PgBouncer;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.postgresql.ds.PGSimpleDataSource;

@EnabledIfEnvironmentVariable(named = PgBouncer.SETTING, matches = ".+")
class PgBouncerFenceTest extends FenceScenario {
    PgBouncerFenceTest() {
        super(SqlProduct.POSTGRESQL.newDatabase());
    }

    @Test
    void aFrozenHolderIsEvictedThroughThePooler() throws SQLException {
        PGSimpleDataSource pooled = new PGSimpleDataSource();
        pooled.setUrl(closing(new PgBouncer(database)).database().url() + "&prepareThreshold=0");
        Connection connection = closing(pooled.getConnection());
        Fence.Transaction frozen = closing(Fence.open(pooled)).begin(connection, take(first));
        write(connection, count(connection) - 5);
        loseGrant();

        Connection next = closing(pooled.getConnection());
        try (Fence.Transaction transaction = closing(Fence.open(pooled)).begin(next, take(second))) {
            write(next, count(next) - 1);
            transaction.commit();
        }

        assertThatThrownBy(frozen::commit).isInstanceOf(RuntimeException.class);
        assertThat(remaining()).isEqualTo(9);
    }
}
