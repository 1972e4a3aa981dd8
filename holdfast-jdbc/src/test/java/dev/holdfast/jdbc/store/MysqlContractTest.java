package dev.holdfast.jdbc.store;

import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import com.zaxxer.hikari.HikariDataSource;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.Mutex;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.StoreFixture;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.HoldfastJdbc;
import dev.holdfast.jdbc.sql.Database;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.Finding;
import dev.holdfast.spi.Share;
import dev.holdfast.testkit.format.FrozenFile;
import dev.holdfast.testkit.format.VersionOne;
import dev.holdfast.testkit.format.VersionOneContract;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.sql.PgBouncer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.testkit.sql.SqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.h2.jdbcx.JdbcDataSource;

class MysqlContractTest extends StoreContract {
    private static SqlFixture fixture;

    @BeforeAll
    static void createDatabase() {
        SqlDatabase database = SqlProduct.MYSQL.newDatabase();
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
