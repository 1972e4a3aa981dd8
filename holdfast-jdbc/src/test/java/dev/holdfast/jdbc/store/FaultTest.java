package dev.holdfast.jdbc.store;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.HoldfastException;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockOptions;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.HoldfastJdbc;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.testkit.sql.SqlServer;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The store beside an application's own use of its database, and when that database fails. */
class FaultTest {
    private static final LockOptions SHORT = LockOptions.defaults().withLeaseTime(ofSeconds(2));

    private final List<AutoCloseable> toClose = new ArrayList<>();

    @AfterEach
    void closeAll() throws Exception {
        for (int i = toClose.size() - 1; i >= 0; i--) {
            toClose.get(i).close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void renewalsGoOnWhileThePoolIsExhaustedAndNoCallTouchesTheCallersWork(SqlProduct product) throws SQLException {
        SqlDatabase database = product.newDatabase();
        database.execute("CREATE TABLE work (n INT)");
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setJdbcUrl(database.url());
        pool.setMaximumPoolSize(4);
        pool.setAutoCommit(false);
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        try (Holdfast client = HoldfastJdbc.builder(pool).build();
                Connection last = pool.getConnection()) {
            Sql.execute(last, "INSERT INTO work VALUES (1)", List.of());

            try (Lease lease = take(client.getMutex("a", SHORT))) {
                throughout(ofSeconds(3), lease::checkValid);
            }
            last.rollback();
        }

        assertThat(database.number("SELECT COUNT(*) FROM work")).isZero();
        for (int i = 0; i < 4; i++) {
            Connection returned = closing(pool.getConnection());
            assertThat(returned.getAutoCommit()).isFalse();
            assertThat(returned.getNetworkTimeout()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLockedRowEndsATimedCallOnTimeAndCostsNoOtherLease(SqlProduct product) throws SQLException {
        SqlDatabase database = product.newDatabase();
        Holdfast client = connect(database.url());
        Lease other = take(client.getMutex("other", LockOptions.defaults().withLeaseTime(ofSeconds(6))));
        take(client.getMutex("a")).close();
        Connection blocker = closing(database.connect());
        blocker.setAutoCommit(false);
        Sql.execute(blocker, "SELECT 1 FROM holdfast_locks WHERE id = ? FOR UPDATE", List.of(Sql.keyOf("a")));
        Stopwatch watch = new Stopwatch();

        assertThatThrownBy(() -> client.getMutex("a").tryAcquire(ofMillis(200)))
                .isInstanceOf(StoreUnavailableException.class);

        assertThat(watch.elapsed()).isLessThanOrEqualTo(ofMillis(1200));
        CompletableFuture<Lease> patient = client.getMutex("a").acquireAsync();
        throughout(ofSeconds(6), other::checkValid);
        blocker.rollback();
        resultOf(patient).close();
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, postgresql", "MYSQL, mariadb", "MYSQL, mysql"})
    void manyLockedRowsDelayOtherNamesNoMoreThanOneDoes(SqlProduct product, String driver) throws SQLException {
        SqlDatabase database = product.newDatabase().withDriver(driver);
        Holdfast client = connect(database.url());
        LockOptions options = LockOptions.defaults().withLeaseTime(ofSeconds(6));
        Connection blocker = closing(database.connect());
        blocker.setAutoCommit(false);
        List<Lease> leases =
                IntStream.range(0, 40)
                        .mapToObj(i -> client.getMutex("n" + i, options).acquireAsync())
                        .toList()
                        .stream()
                        .map(Waits::resultOf)
                        .toList();

        for (Lease lease : leases.subList(5, 40)) {
            Sql.execute(
                    blocker, "SELECT 1 FROM holdfast_locks WHERE id = ? FOR UPDATE", List.of(Sql.keyOf(lease.name())));
        }

        throughout(ofSeconds(9), () -> leases.subList(0, 5).forEach(Lease::checkValid));
    }

    @Test
    void aLockedTableLeavesNoBackendWaiting() throws SQLException {
        SqlDatabase database = SqlProduct.POSTGRESQL.newDatabase();
        Connection blocker = closing(database.connect());
        blocker.setAutoCommit(false);

        try (Holdfast client =
                Holdfast.builder().uri(database.url()).leaseTime(ofSeconds(6)).build()) {
            Sql.execute(blocker, "LOCK TABLE holdfast_locks, holdfast_messages", List.of());
            assertThatThrownBy(client.getMutex("a")::holder).isInstanceOf(StoreUnavailableException.class);
        }

        eventually(() -> assertThat(database.number("SELECT COUNT(*) FROM pg_stat_activity"
                        + " WHERE wait_event_type = 'Lock' AND datname = current_database()"))
                .isZero());
    }

    @ParameterizedTest
    @EnumSource
    void aClockThatStepsBackNeitherBlocksANameNorLowersItsTokens(SqlProduct product) throws SQLException {
        SqlDatabase database = product.newDatabase();
        Holdfast client = connect(database.url());
        take(client.getMutex("a")).close();
        database.execute("UPDATE holdfast_locks SET token = token + 3600000000, reserved_by = 1,"
                + " reserved_until = lapses + 3600000000");

        Lease before = take(client.getMutex("a"));
        before.close();
        database.execute("UPDATE holdfast_locks SET lapses = lapses - 60000000");
        take(client.getMutex("swept")).close();
        database.execute("UPDATE holdfast_locks SET lapses = 1, token = 1 WHERE name = 'swept'");
        eventually(() -> assertThat(database.number("SELECT COUNT(*) FROM holdfast_locks WHERE token = 1"))
                .isZero());

        assertThat(take(client.getMutex("a")).token()).isGreaterThan(before.token());
    }

    @ParameterizedTest
    @EnumSource
    void silentConnectionsEndATimedCallOnTimeAndAreReplacedBeforeALeaseRunsOut(SqlProduct product) {
        SqlDatabase database = product.newDatabase();
        FaultProxy proxy = closing(FaultProxy.opaque(database.port()));
        Holdfast client = closing(Holdfast.builder()
                .uri(database.through(proxy.port()).url())
                .leaseTime(ofSeconds(9))
                .build());
        Lease lease = take(client.getMutex("a"));

        proxy.silenceOpenConnections();

        assertThatThrownBy(client.getMutex("b")::tryAcquire).isInstanceOf(StoreUnavailableException.class);
        throughout(ofSeconds(9), lease::checkValid);
        proxy.heal();
    }

    @ParameterizedTest
    @EnumSource
    void leasesAndRisingTokensOutlastACrashAndARowThatIsDeletedByHand(SqlProduct product) {
        SqlServer server = closing(product.startDurable());
        SqlDatabase database = server.newDatabase();
        Holdfast client = connect(database.url());
        Lease before = take(client.getMutex("a"));

        server.restart();

        Holdfast other = connect(database.url());
        assertThat(other.getMutex("a").tryAcquire()).isEmpty();
        eventually(() -> assertThatCode(() -> before.extend(ofSeconds(60))).doesNotThrowAnyException());
        database.execute("DELETE FROM holdfast_locks");
        Lease after = take(other.getMutex("a"));
        assertThat(after.token()).isGreaterThan(before.token());
        assertThatThrownBy(before::close).isInstanceOf(LeaseLostException.class);
        assertThat(client.getMutex("a").tryAcquire()).isEmpty();
        assertThat(((DiagnosableStore) ((EngineAccess) other).connectedStore().orElseThrow())
                        .examine()
                        .join())
                .filteredOn(finding -> finding.topic().equals("durability"))
                .extracting(Finding::level)
                .containsExactly(Finding.Level.OK);
    }

    @ParameterizedTest
    @EnumSource
    void contentionLogsNoErrorAndStarvesNoDistantRenewal(SqlProduct product) {
        SqlServer server = closing(product.start());
        SqlDatabase database = server.newDatabase();
        FaultProxy proxy = closing(FaultProxy.opaque(database.port()));
        Holdfast distant = connect(database.through(proxy.port()).url());
        proxy.addLatency(ofMillis(30));
        Lease reader = take(distant.getReadWriteLock("a", SHORT).readSide());
        Stopwatch watch = new Stopwatch();

        Stream.generate(() -> connect(database.url()))
                .limit(3)
                .map(client -> Caller.run(() -> {
                    while (watch.elapsed().toSeconds() < 4) {
                        client.getReadWriteLock("a").readSide().acquire().close();
                    }
                }))
                .toList()
                .forEach(Caller::result);

        reader.close();
        assertThat(server.log()).doesNotContain("ERROR");
    }

    @ParameterizedTest
    @EnumSource
    void neitherATimeZoneNorACollationChangesALock(SqlProduct product) {
        SqlDatabase database = product.newDatabase();
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setJdbcUrl(database.url());
        pool.setConnectionInitSql(
                product == SqlProduct.MYSQL ? "SET time_zone = '-11:00'" : "SET TIME ZONE 'Pacific/Midway'");
        Holdfast west = closing(HoldfastJdbc.builder(pool).build());

        Stream.of("e", "E", "é", "e ", "e".repeat(1023) + "1", "e".repeat(1023) + "2")
                .forEach(name -> take(west.getMutex(name)));

        assertThat(connect(database.url())
                        .getMutex("e")
                        .holder()
                        .orElseThrow()
                        .remaining()
                        .orElseThrow())
                .isBetween(ofSeconds(10), ofSeconds(30));
    }

    @ParameterizedTest
    @EnumSource
    void instancesStartTogetherAndOneWithNoRightToCreateIsGivenTheDdl(SqlProduct product) {
        SqlDatabase database = product.newDatabase();
        SqlDatabase stranger = database.asNewUser();
        database.execute("CREATE TABLE work (n INT)");
        database.asAdministrator().execute("GRANT SELECT ON work TO " + stranger.user());
        assertThatThrownBy(() -> Holdfast.connect(stranger.url()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("CREATE TABLE IF NOT EXISTS holdfast_locks");

        Stream.generate(() -> Caller.run(() -> Holdfast.connect(database.url()).close()))
                .limit(10)
                .toList()
                .forEach(Caller::result);
    }

    @ParameterizedTest
    @EnumSource
    void deadRowsAreSweptAndRememberedJobsAreNot(SqlProduct product) {
        SqlDatabase database = product.newDatabase();
        Holdfast client = connect(database.url());
        IntStream.range(0, 1200)
                .mapToObj(i -> client.getMutex("n" + i).acquireAsync().thenCompose(Lease::closeAsync))
                .toList()
                .forEach(Waits::resultOf);
        client.getJob("job").run(Instant.EPOCH, lease -> {});

        database.execute("UPDATE holdfast_locks SET lapses = lapses - 60000000, token = token - 60000000");

        eventually(() -> assertThat(database.number("SELECT COUNT(*) FROM holdfast_locks"))
                .isOne());
    }

    @ParameterizedTest
    @EnumSource
    void aFencedTransactionInTheSameDatabaseHoldsUpNoRenewal(SqlProduct product) throws SQLException {
        SqlDatabase database = product.newDatabase();
        try (Fence fence = Fence.open(database.dataSource());
                Lease lease = take(connect(database.url()).getMutex("a", SHORT));
                Connection connection = database.connect();
                Fence.Transaction transaction = fence.begin(connection, lease)) {
            throughout(ofSeconds(3), lease::checkValid);
            transaction.commit();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mysql", "mariadb"})
    void noErrorShowsThePassword(String scheme) {
        SqlDatabase database = (scheme.equals("postgresql") ? SqlProduct.POSTGRESQL : SqlProduct.MYSQL)
                .newDatabase()
                .withDriver(scheme);
        String secret = SqlDatabase.PASSWORD;
        ByteArrayOutputStream driversLog = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(driversLog, new SimpleFormatter());
        Logger driver = Logger.getLogger("org.postgresql");
        driver.addHandler(handler);
        toClose.add(() -> driver.removeHandler(handler));

        for (String url : List.of(
                database.url() + "@wrong",
                database.url().replace(":" + database.port(), ":port"),
                database.url().replace("//", "//me:" + secret + "/more@"),
                database.url().replace("?", "/?"),
                database.url().replace("//", "//me:" + secret + "@"))) {
            assertThatThrownBy(() -> Holdfast.connect(url).close())
                    .isInstanceOf(HoldfastException.class)
                    .satisfies(failure ->
                            assertThat(Throwables.getStackTrace(failure)).doesNotContain(secret));
        }
        assertThatThrownBy(() -> Holdfast.connect(database.url() + "wrong")).isInstanceOf(ConfigurationException.class);
        handler.flush();
        assertThat(driversLog.toString(UTF_8)).doesNotContain(secret);
    }

    @Test
    void h2IsRefusedByName() {
        JdbcDataSource h2 = new JdbcDataSource();
        h2.setUrl("jdbc:h2:mem:");

        assertThatThrownBy(HoldfastJdbc.builder(h2)::build).hasMessageContaining("H2. For tests, use the URI memory:");
    }

    private Holdfast connect(String url) {
        return closing(Holdfast.connect(url));
    }

    private static Lease take(Leasable lock) {
        return lock.tryAcquire().orElseThrow();
    }

    private <T extends AutoCloseable> T closing(T resource) {
        toClose.add(resource);
        return resource;
    }
}
