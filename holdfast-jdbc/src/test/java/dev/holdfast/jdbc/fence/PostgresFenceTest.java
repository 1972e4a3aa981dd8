package dev.holdfast.jdbc.fence;

import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

class PostgresFenceTest extends FenceCases {
    PostgresFenceTest() {
        super(SqlProduct.POSTGRESQL.newDatabase());
    }

    @Test
    void anEvictionSparesTheSameNameInAnotherSchema() throws SQLException {
        database.execute("CREATE SCHEMA tenant");
        PGSimpleDataSource tenant = new PGSimpleDataSource();
        tenant.setUrl(database.url() + "&currentSchema=tenant");

        assertEvictionSpares(tenant);
    }
}
