package dev.holdfast.jdbc.fence;

import static dev.holdfast.contract.support.Waits.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.holdfast.ConfigurationException;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.internal.LeasePart;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.sql.Sql;
import dev.holdfast.memory.MemoryControl;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the fence does on every real database. */
abstract class FenceCases extends FenceScenario {
    FenceCases(SqlDatabase database) {
        super(database);
    }

    @Test
    void aHolderThatWasFrozenBeforeItsStampIsRefused() throws SQLException {
        Lease stale = take(first);
        loseGrant();
        sellAsSuccessor();
        Connection connection = connect();

        assertThatThrownBy(() -> fence.begin(connection, stale)).isInstanceOf(LeaseLostException.class);

        assertThat(stale.isValid()).isFalse();
        assertThat(connection.getAutoCommit()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"after its read", "after its update", "amid a large result"})
    void aHolderThatIsFrozenInItsTransactionIsEvictedAndNobodyElse(String when) throws SQLException {
        Connection bystander = connect();
        bystander.setAutoCommit(false);
        count(bystander);
        Lease otherName = first.getMutex("other").tryAcquire().orElseThrow();
        Fence.Transaction unrelated = fence.begin(connect(), otherName);
        Connection connection = connect();
        Fence.Transaction frozen = fence.begin(connection, take(first));
        int seen = count(connection);
        if (when.equals("after its update")) {
            write(connection, seen - 5);
        } else if (when.equals("amid a large result")) {
            startLargeResult(connection);
        }
        loseGrant();

        sellAsSuccessor();

        assertThatThrownBy(frozen::commit).isInstanceOfAny(LeaseLostException.class, StoreUnavailableException.class);
        assertThat(remaining()).isEqualTo(9);
        unrelated.commit();
        bystander.commit();
        connection.abort(Runnable::run);
    }

    @Test
    void anEvictedHolderGetsItsLossAndNotOnlyADeadConnection() throws SQLException {
        Fence.Transaction frozen = fence.begin(connect(), take(first));
        MemoryControl.of(first).pause(ofSeconds(31));

        sellAsSuccessor();

        assertThatThrownBy(frozen::commit).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(frozen::close).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void aTransactionThatOutlastsItsReleaseCommitsBeforeTheNextHolderReads() throws SQLException {
        Connection connection = connect();
        Lease lease = take(first);
        Fence.Transaction late = fence.begin(connection, lease);
        write(connection, count(connection) - 1);
        lease.close();

        Caller<Boolean> next = Caller.run(this::sellAsSuccessor);
        eventually(() -> assertThat(first.getMutex(NAME).holder()).isPresent());
        late.commit();

        next.result();
        assertThat(remaining()).isEqualTo(8);
    }

    @Test
    void aRenewedHolderIdlesForManyLeasesAndCommits() throws SQLException {
        Connection connection = connect();
        try (Lease lease = take(first);
                Fence.Transaction transaction = fence.begin(connection, lease)) {
            write(connection, 3);
            MemoryControl.of(first).advance(Duration.ofHours(2));
            transaction.commit();
            fence.begin(connection, lease).commit();
        }
        assertThat(remaining()).isEqualTo(3);
    }

    @Test
    void readersRunSideBySideAndAreRefusedAfterALaterWriter() throws SQLException {
        Lease early = read(first);
        Fence.Transaction one = fence.begin(connect(), early);
        Fence.Transaction two = otherFence.begin(connect(), read(second));
        one.commit();
        two.commit();
        fence.begin(connect(), early).commit();
        loseGrant();

        sellAsSuccessor();

        assertThatThrownBy(() -> fence.begin(connect(), early)).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void aReaderEvictsAFrozenWriterAndAWriterAFrozenReader() throws SQLException {
        Fence.Transaction writer = fence.begin(connect(), take(first));
        loseGrant();
        Fence.Transaction reader = otherFence.begin(connect(), read(second));
        assertThatThrownBy(writer::commit).isInstanceOf(RuntimeException.class);
        loseGrant();

        try (Fence third = Fence.open(database.dataSource());
                Holdfast client = Holdfast.connect("memory:" + UUID.randomUUID())) {
            third.begin(connect(), take(client)).commit();
        }

        assertThatThrownBy(reader::commit).isInstanceOf(RuntimeException.class);
    }

    @Test
    void aWriterThatWasFrozenJustBeforeItEvictedSparesLaterReaders() throws SQLException {
        sellAsSuccessor();
        FenceSql sql = closing(new FenceTable(database.dataSource())).sql;
        Stamp frozen = Stamp.of(LeasePart.of(take(first)).get(0));
        List<FenceSql.Row> inItsWay = sql.read(connect(), frozen);
        loseGrant();
        Fence.Transaction later = otherFence.begin(connect(), read(second));

        for (FenceSql.Row row : inItsWay) {
            sql.evict(connect(), frozen, row);
        }

        assertThatCode(later::commit).doesNotThrowAnyException();
    }

    @Test
    void anEvictionSparesTheSameNameInAnotherDatabase() throws SQLException {
        assertEvictionSpares(database.product().newDatabase().dataSource());
    }

    void assertEvictionSpares(DataSource neighbour) throws SQLException {
        Lease theirs = read(closing(Holdfast.connect("memory:" + UUID.randomUUID())));
        Fence.Transaction unrelated = closing(Fence.open(neighbour)).begin(closing(neighbour.getConnection()), theirs);
        Fence.Transaction frozen = fence.begin(connect(), read(first));
        loseGrant();

        sellAsSuccessor();

        assertThatThrownBy(frozen::commit).isInstanceOf(RuntimeException.class);
        assertThatCode(unrelated::commit).doesNotThrowAnyException();
    }

    @Test
    void aSecondLeaseAndANestedTransactionDoNotWaitForTheirOwnPin() throws SQLException {
        Lease lease = take(first);
        Fence.Transaction outer = fence.begin(connect(), lease);
        fence.begin(connect(), lease).commit();
        lease.close();

        fence.begin(connect(), take(first)).commit();

        outer.commit();
    }

    @Test
    void aWriteInsideAReadsTransactionIsRefusedAtOnce() throws SQLException {
        Lease lease = read(first);
        Fence.Transaction outer = fence.begin(connect(), lease);
        lease.close();

        assertThatThrownBy(() -> fence.begin(connect(), take(first))).hasMessageContaining("would wait for itself");
        outer.commit();
    }

    @Test
    void aPinThatASavepointHasDroppedIsMadeUpForAtTheCommit() throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        Savepoint before = connection.setSavepoint();
        Fence.Transaction stale = fence.begin(connection, take(first));
        int seen = count(connection);
        connection.rollback(before);
        loseGrant();
        sellAsSuccessor();

        assertThatThrownBy(() -> {
                    write(connection, seen - 5);
                    stale.commit();
                })
                .isInstanceOfAny(LeaseLostException.class, SQLException.class);
        assertThat(remaining()).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSnapshotFromBeforeTheLockIsRefusedWithItsCure(boolean reader) throws SQLException {
        sellAsSuccessor();
        Connection connection = connect();
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        count(connection);
        Lease lease = reader ? read(first) : take(first);

        assertThatThrownBy(() -> fence.begin(connection, lease))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("take the lock first, or use READ COMMITTED");

        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        count(connection);
        fence.begin(connection, lease).commit();
    }

    @Test
    void everyNameOfAMultiLockIsFenced() throws SQLException {
        Lease both = first.getMultiLock("a", NAME).tryAcquire().orElseThrow();
        fence.begin(connect(), both).commit();
        loseGrant();
        sellAsSuccessor();

        assertThatThrownBy(() -> fence.begin(connect(), both)).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void permitsAreRefused() throws SQLException {
        Lease permit = first.getSemaphore(NAME, 2).tryAcquire().orElseThrow();

        assertThatThrownBy(() -> fence.begin(connect(), permit))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("lower token may still be valid");
    }

    @Test
    void ofTwoGrantsWithOneTokenOnlyTheFirstToStampPasses() throws SQLException {
        Lease twin = take(first);
        fence.begin(connect(), twin).commit();
        database.execute("UPDATE holdfast_fence SET lease = lease / 2");

        assertThatThrownBy(() -> otherFence.begin(connect(), twin)).isInstanceOf(LeaseLostException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"series = 'zookeeper'", "stamped_at = stamped_at - 60000000"})
    void tokensThatHaveFallenAreAClearErrorWithACureThatWorks(String change) throws SQLException {
        sellAsSuccessor();
        database.execute("UPDATE holdfast_fence SET token = 4400000000000, " + change);

        assertThatThrownBy(this::sellAsSuccessor)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageEndingWith("DELETE FROM holdfast_fence");

        database.execute("DELETE FROM holdfast_fence");
        sellAsSuccessor();
    }

    @Test
    void oldRowsArePrunedWithoutLettingTheirHolderBackIn() throws SQLException {
        Lease old = take(first);
        fence.begin(connect(), old).commit();
        MemoryControl.of(first).pause(ofSeconds(31));
        database.execute("UPDATE holdfast_fence SET stamped_at = stamped_at - 90000000000");
        fence.begin(connect(), first.getMutex("recent").tryAcquire().orElseThrow())
                .commit();

        try (FenceTable table = new FenceTable(database.dataSource())) {
            table.sweep();
        }

        assertThat(database.number("SELECT COUNT(*) FROM holdfast_fence")).isEqualTo(2);
        assertThatThrownBy(() -> fence.begin(connect(), old)).isInstanceOf(LeaseLostException.class);
        sellAsSuccessor();
    }

    @Test
    void withNoRightToEvictTheCallFailsAndSaysWhy() throws SQLException {
        SqlDatabase stranger = database.asNewUser();
        database.asAdministrator()
                .execute("GRANT SELECT, INSERT, UPDATE, DELETE ON holdfast_fence TO " + stranger.user());
        Fence.Transaction frozen = fence.begin(connect(), take(first));
        loseGrant();

        try (Fence theirs = Fence.open(stranger.dataSource());
                Connection connection = stranger.connect()) {
            assertThatThrownBy(() -> theirs.begin(connection, take(second)))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("may not end its connection");
        }
        frozen.commit();
    }

    @Test
    void itWorksWhileThePoolIsExhaustedAndGivesItsConnectionBackAsItCame() throws SQLException {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(database.url());
        config.setMaximumPoolSize(2);
        config.setAutoCommit(false);
        HikariDataSource pool = closing(new HikariDataSource(config));
        Connection mine;
        try (Fence pooled = Fence.open(pool)) {
            mine = closing(pool.getConnection());
            pooled.begin(mine, take(first)).commit();
        }

        Connection returned = closing(pool.getConnection());
        assertThat(mine.getAutoCommit() || returned.getAutoCommit()).isFalse();
        String lockWait =
                database.product() == SqlProduct.MYSQL ? "SELECT @@innodb_lock_wait_timeout" : "SHOW lock_timeout";
        assertThat(Sql.query(returned, lockWait, List.of(), row -> row.getString(1)))
                .isEqualTo(database.rows(lockWait));
    }

    @Test
    void tenInstancesStartTogetherOnAnEmptyDatabase() {
        database.execute("DROP TABLE holdfast_fence");

        Stream.generate(() -> Caller.run(() -> Fence.open(database.dataSource()).close()))
                .limit(10)
                .toList()
                .forEach(Caller::result);

        assertThat(database.number("SELECT COUNT(*) FROM holdfast_fence")).isZero();
    }

    @Test
    void anAccountThatMayNotCreateTheTableIsGivenItsDdl() {
        SqlDatabase stranger = database.asNewUser();
        database.execute("DROP TABLE holdfast_fence");
        database.asAdministrator().execute("GRANT SELECT ON stock TO " + stranger.user());
        if (database.product() == SqlProduct.POSTGRESQL) {
            database.asAdministrator().execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC");
        }

        assertThatThrownBy(() -> Fence.open(stranger.dataSource()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("CREATE TABLE IF NOT EXISTS holdfast_fence");
    }

    private void startLargeResult(Connection connection) throws SQLException {
        String digits = "(SELECT 1 x" + " UNION ALL SELECT 1".repeat(9) + ")";
        PreparedStatement statement = connection.prepareStatement("SELECT REPEAT('x', 10000) FROM " + digits + " a, "
                + digits + " b, " + digits + " c, " + digits + " d");
        statement.setFetchSize(database.scheme().equals("mysql") ? Integer.MIN_VALUE : 1);
        assertThat(statement.executeQuery().next()).isTrue();
    }
}
