package dev.holdfast.jdbc.store;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class PostgresContractTest extends StoreContract {
    private static SqlFixture fixture;

    @BeforeAll
    static void createDatabase() {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        fixture = SqlFixture.of(database, database.url());
    }

    @AfterAll
    static void disconnect() throws SQLException {
        fixture.observer().close();
    }

    @Override
    protected StoreFixture store() {
        return fixture;
    }
}
