package dev.holdfast.bench.subject;

import com.zaxxer.hikari.HikariDataSource;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.jdbc.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** The peers on PostgreSQL, and the transactions that show the fence's cost. Each has a pool of Boot's default size. */
public final class SqlLocks implements LockClient {
    /** What the run creates for them. */
    public static final List<String> TABLES = List.of(
            "CREATE TABLE int_lock (lock_key CHAR(36), region VARCHAR(100), client_id CHAR(36), created_date TIMESTAMP NOT NULL,"
                    + " expired_after TIMESTAMP NOT NULL, PRIMARY KEY (lock_key, region))",
            "CREATE TABLE shedlock (name VARCHAR(64) PRIMARY KEY, lock_until TIMESTAMP NOT NULL, locked_at TIMESTAMP NOT NULL,"
                    + " locked_by VARCHAR(255) NOT NULL)",
            "CREATE TABLE stock (id INT PRIMARY KEY, remaining BIGINT)",
            "INSERT INTO stock VALUES (1, 0)");

    /** ShedLock cannot wait, so its callers ask again after this long. */
    private static final long RETRY_NANOS = 1_000_000;

    private final HikariDataSource pool = new HikariDataSource();
    private final Deque<Runnable> closers = new ArrayDeque<>(List.of(pool::close));
    private final Function<String, NamedLock> locks;

    SqlLocks(Subject subject, String url) {
        pool.setJdbcUrl(url);
        locks = switch (subject) {
            case SPRING_JDBC -> spring();
            case SHEDLOCK -> shedLock();
            default -> transactions(subject);
        };
    }

    @Override
    public NamedLock getLock(String name) {
        return locks.apply(name);
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    private Function<String, NamedLock> spring() {
        DefaultLockRepository repository = new DefaultLockRepository(pool);
        repository.setTransactionManager(new DataSourceTransactionManager(pool));
        repository.afterPropertiesSet();
        repository.afterSingletonsInstantiated();
        JdbcLockRegistry registry = new JdbcLockRegistry(repository);
        return name -> {
            Lock lock = registry.obtain(name);
            return NamedLock.of(lock::lock, lock::unlock);
        };
    }

    private Function<String, NamedLock> shedLock() {
        JdbcTemplateLockProvider provider =
                new JdbcTemplateLockProvider(JdbcTemplateLockProvider.Configuration.builder()
                        .withJdbcTemplate(new JdbcTemplate(pool))
                        .usingDbTime()
                        .build());
        return name -> {
            Deque<SimpleLock> held = new ArrayDeque<>();
            Runnable lock = () -> {
                Supplier<Optional<SimpleLock>> attempt = () -> provider.lock(
                        new LockConfiguration(Instant.now(), name, Duration.ofSeconds(30), Duration.ZERO));
                Optional<SimpleLock> won = attempt.get();
                while (won.isEmpty()) {
                    LockSupport.parkNanos(RETRY_NANOS);
                    won = attempt.get();
                }
                held.push(won.get());
            };
            return NamedLock.of(lock, () -> held.pop().unlock());
        };
    }

    /** A cycle is one transaction that reads a row and writes it. The leases are in memory, to leave the fence's own cost. */
    private Function<String, NamedLock> transactions(Subject subject) {
        if (subject == Subject.FOR_UPDATE) {
            return name -> NamedLock.of(
                    () -> inTransaction(connection -> {
                        sell(connection, " FOR UPDATE");
                        connection.commit();
                    }),
                    () -> {});
        }
        Holdfast holdfast = Holdfast.connect("memory:");
        Fence fence = Fence.open(pool);
        closers.push(holdfast::close);
        closers.push(fence::close);
        return name -> NamedLock.of(
                () -> inTransaction(connection -> {
                    try (Lease lease = holdfast.getMutex(name).tryAcquire().orElseThrow();
                            Fence.Transaction transaction = fence.begin(connection, lease)) {
                        sell(connection, "");
                        transaction.commit();
                    }
                }),
                () -> {});
    }

    private void inTransaction(Work work) {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            work.run(connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void sell(Connection connection, String locking) throws SQLException {
        long remaining = Sql.query(
                        connection,
                        "SELECT remaining FROM stock WHERE id = 1" + locking,
                        List.of(),
                        row -> row.getLong(1))
                .get(0);
        Sql.execute(connection, "UPDATE stock SET remaining = ? WHERE id = 1", List.of(remaining - 1));
    }

    private interface Work {
        void run(Connection connection) throws SQLException;
    }
}
