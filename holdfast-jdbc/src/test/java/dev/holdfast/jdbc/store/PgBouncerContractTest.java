package dev.holdfast.jdbc.store;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.testkit.sql.PgBouncer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = PgBouncer.SETTING, matches = ".+")
class PgBouncerContractTest extends StoreContract {
    private static SqlFixture fixture;
    private static PgBouncer pooler;

    @BeforeAll
    static void createDatabase() {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        pooler = new PgBouncer(database);
        fixture = SqlFixture.of(database, pooler.database().url() + "&prepareThreshold=0");
    }

    @AfterAll
    static void disconnect() throws SQLException {
        pooler.close();
        fixture.observer().close();
    }

    @Override
    protected StoreFixture store() {
        return fixture;
    }
}
