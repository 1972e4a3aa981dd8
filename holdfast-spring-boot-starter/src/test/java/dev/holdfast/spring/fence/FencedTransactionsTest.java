package dev.holdfast.spring.fence;

import static dev.holdfast.contract.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.DistributedLock;
import dev.holdfast.DistributedReadWriteLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.jdbc.Fence;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastAutoConfiguration;
import dev.holdfast.spring.autoconfigure.HoldfastFenceAutoConfiguration;
import dev.holdfast.testkit.sql.SqlProduct;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Update;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Which transactions are fenced, on PostgreSQL and on H2. The store forgets the grant without telling its holder, so
 * nothing but the fence can stop the stale write.
 */
class FencedTransactionsTest {
    @Nested
    class OnPostgres extends Cases {
        OnPostgres() {
            super(SqlProduct.POSTGRESQL.newDatabase().url());
        }

        @Test
        void aSnapshotFromBeforeTheLockIsRefusedUnlessTheMethodHasATransactionOfItsOwn() {
            TransactionTemplate repeatable = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
            repeatable.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

            repeatable.executeWithoutResult(status -> {
                remaining();
                shop.apart(this::sell);
            });
            assertThatThrownBy(() -> repeatable.executeWithoutResult(status -> {
                        remaining();
                        shop.locked(this::sell);
                    }))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("take the lock first");
            assertThat(remaining()).isEqualTo(9);
        }
    }

    @Nested
    class OnH2 extends Cases {
        OnH2() {
            super(h2());
        }

        @Test
        void anApplicationWithNothingToFenceDoesNotStart() {
            try (App bare = new App().with("holdfast.fence.enabled=true")) {
                assertThatThrownBy(
                                () -> bare.start(HoldfastAutoConfiguration.class, HoldfastFenceAutoConfiguration.class))
                        .hasMessageContaining("no JDBC or JPA transaction manager");
            }
        }
    }

    private static String h2() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    }

    abstract static class Cases {
        final App app;
        final Shop shop;
        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;

        Cases(String url) {
            app = new App()
                    .with("holdfast.fence.enabled=true", "holdfast.shutdown-grace=0s", "url=" + url)
                    .start(
                            Database.class,
                            Shop.class,
                            HoldfastAutoConfiguration.class,
                            HoldfastFenceAutoConfiguration.class);
            shop = app.bean(Shop.class);
            jdbc = new JdbcTemplate(app.bean(DataSource.class));
            transactions = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
            jdbc.execute("CREATE TABLE stock (remaining INT); INSERT INTO stock VALUES (10)");
        }

        @AfterEach
        void close() {
            app.close();
        }

        @ParameterizedTest
        @ValueSource(
                strings = {
                    "annotation",
                    "reader",
                    "lock",
                    "handle",
                    "multi-lock",
                    "job",
                    "another thread",
                    "inner scope"
                })
        void aTransactionIsRefusedOnceALaterHolderHasBeenThere(String way) {
            Runnable work = () -> {
                inTransaction(this::sell);
                overtake(app.bean(DataSource.class));
                assertThatThrownBy(() -> inTransaction(this::sell)).isInstanceOf(LeaseLostException.class);
            };

            assertThatThrownBy(() -> under(way, work)).isInstanceOf(LeaseLostException.class);

            assertThat(remaining()).isEqualTo(9);
            inTransaction(this::sell);
        }

        @ParameterizedTest
        @ValueSource(strings = {"annotation", "lock", "handle", "shown", "other manager"})
        void aLockThatIsTakenInsideATransactionFencesIt(String way) {
            assertThatThrownBy(() -> inTransaction(() -> {
                        under(way, this::sell);
                        overtake(app.bean(DataSource.class));
                    }))
                    .isInstanceOf(LeaseLostException.class);

            assertThat(remaining()).isEqualTo(10);
        }

        @Test
        void aLockThatIsTakenWhileATransactionIsSuspendedFencesItFromItsResumption() {
            TransactionTemplate outside = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
            outside.setPropagationBehavior(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);

            assertThatThrownBy(() -> inTransaction(() -> {
                        try (Lease lease = outside.execute(status ->
                                app.holdfast.getMutex("stock").tryAcquire().orElseThrow())) {
                            sell();
                        }
                        overtake(app.bean(DataSource.class));
                    }))
                    .isInstanceOf(LeaseLostException.class);

            assertThat(remaining()).isEqualTo(10);
        }

        @Test
        void aReadInsideAReadOnlyTransactionDoesNotShutOutItsThreadsWrite() {
            TransactionTemplate readOnly = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
            readOnly.setReadOnly(true);
            DistributedReadWriteLock lock = app.holdfast.getReadWriteLock("stock");

            lock.writeLock().lock();
            try {
                readOnly.executeWithoutResult(status -> {
                    lock.readLock().lock();
                    try {
                        remaining();
                    } finally {
                        lock.readLock().unlock();
                    }
                });
                inTransaction(this::sell);
            } finally {
                lock.writeLock().unlock();
            }

            assertThat(remaining()).isEqualTo(9);
        }

        @Test
        void aLeaseWhoseHandleWasDroppedFencesForAsLongAsItIsValid() {
            WeakReference<Lease> handle = new WeakReference<>(
                    app.holdfast.getMutex("stock").tryAcquire().orElseThrow());
            eventually(() -> {
                System.gc();
                assertThat(handle.refersTo(null)).isTrue();
            });
            overtake(app.bean(DataSource.class));

            assertThatThrownBy(() -> inTransaction(this::sell)).isInstanceOf(LeaseLostException.class);
            inTransaction(this::sell);
        }

        @Test
        void nestedTransactionsLocksAndLoopsCommit() {
            inTransaction(() -> {
                for (int i = 0; i < 3; i++) {
                    under("lock", () -> shop.reading(() -> shop.apart(this::remaining)));
                }
                shop.locked(this::sell);
            });

            assertThat(remaining()).isEqualTo(9);
        }

        @Test
        void aLeaseWithNoTransactionAndATransactionWithNoLeaseLeaveNoTrace() {
            shop.locked(() -> {});
            inTransaction(this::sell);
            under("permit", () -> inTransaction(this::sell));

            assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM holdfast_fence", Integer.class))
                    .isZero();
        }

        @Test
        void aReadOnlyTransactionShutsOutEarlierHoldersBeforeItReads() {
            transactions.setReadOnly(true);

            shop.locked(() -> inTransaction(this::remaining));

            assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM holdfast_fence", Integer.class))
                    .isEqualTo(2);
        }

        @Test
        void eachDataSourceHasItsFence() {
            DataSourceTransactionManager second = app.context().getBean("second", DataSourceTransactionManager.class);

            assertThatThrownBy(() -> shop.locked(() -> {
                        overtake(second.getDataSource());
                        new TransactionTemplate(second).executeWithoutResult(status -> {});
                        inTransaction(this::sell);
                    }))
                    .isInstanceOf(LeaseLostException.class);
            assertThat(remaining()).isEqualTo(10);
        }

        @Test
        void myBatisIsFenced() throws Exception {
            SqlSessionFactoryBean factory = new SqlSessionFactoryBean();
            factory.setDataSource(app.bean(DataSource.class));
            factory.getObject().getConfiguration().addMapper(StockMapper.class);
            StockMapper mapper = new SqlSessionTemplate(factory.getObject()).getMapper(StockMapper.class);

            assertThatThrownBy(() -> shop.locked(() -> {
                        inTransaction(mapper::sell);
                        overtake(app.bean(DataSource.class));
                        inTransaction(mapper::sell);
                    }))
                    .isInstanceOf(LeaseLostException.class);
            assertThat(remaining()).isEqualTo(9);
        }

        @Test
        void aFixedLeaseThatWasLeftToRunOutRefusesOneTransactionOnly() {
            app.holdfast.getLock("stock").lock(1, TimeUnit.SECONDS);
            app.store.advance(Duration.ofSeconds(2));

            assertThatThrownBy(() -> inTransaction(this::sell)).isInstanceOf(LeaseLostException.class);
            inTransaction(this::sell);
        }

        @Test
        void aLostLockThatItsThreadHasGivenUpRefusesNothing() {
            DistributedLock lock = app.holdfast.getLock("stock");
            lock.lock();
            app.store.forceRelease("stock");
            assertThat(lock.isHeldByCurrentThread()).isFalse();

            inTransaction(this::sell);

            assertThat(remaining()).isEqualTo(9);
        }

        void sell() {
            jdbc.update("UPDATE stock SET remaining = remaining - 1");
        }

        int remaining() {
            return jdbc.queryForObject("SELECT remaining FROM stock", Integer.class);
        }

        private void inTransaction(Runnable work) {
            transactions.executeWithoutResult(status -> work.run());
        }

        private void overtake(DataSource source) {
            app.store.delete("stock");
            try (Fence fence = Fence.open(source);
                    Lease lease = app.takeElsewhere("stock");
                    Connection connection = source.getConnection();
                    Fence.Transaction transaction = fence.begin(connection, lease)) {
                transaction.commit();
            } catch (SQLException e) {
                throw new AssertionError(e);
            }
        }

        private void under(String way, Runnable work) {
            Holdfast holdfast = app.holdfast;
            switch (way) {
                case "annotation" -> shop.locked(work);
                case "reader" -> shop.reading(work);
                case "lock" -> {
                    DistributedLock lock = holdfast.getLock("stock");
                    lock.lock();
                    try {
                        work.run();
                    } finally {
                        lock.unlock();
                    }
                }
                case "job" -> holdfast.getJob("stock").run(Instant.EPOCH, lease -> work.run());
                case "another thread" -> {
                    try (Lease lease = holdfast.getMutex("stock").acquireAsync().join()) {
                        CompletableFuture.runAsync(() -> CurrentLease.runWith(lease, work))
                                .join();
                    }
                }
                case "shown" -> {
                    try (Lease lease = holdfast.getMutex("stock").acquireAsync().join()) {
                        CurrentLease.runWith(lease, work);
                    }
                }
                case "inner scope" -> under("shown", () -> shop.underAnotherName(work));
                case "other manager" -> shop.apartInSecond(work);
                default -> {
                    Leasable lock = switch (way) {
                        case "handle" -> holdfast.getMutex("stock");
                        case "permit" -> holdfast.getSemaphore("stock", 2);
                        default -> holdfast.getMultiLock("a", "stock");
                    };
                    try (Lease lease = lock.tryAcquire().orElseThrow()) {
                        work.run();
                    }
                }
            }
        }
    }

    interface StockMapper {
        @Update("UPDATE stock SET remaining = remaining - 1")
        void sell();
    }

    static class Shop {
        @WithLock(name = "stock")
        public void locked(Runnable work) {
            work.run();
        }

        @WithLock(name = "other")
        public void underAnotherName(Runnable work) {
            work.run();
        }

        @WithLock(name = "stock")
        @Transactional(transactionManager = "second", propagation = Propagation.REQUIRES_NEW)
        public void apartInSecond(Runnable work) {
            work.run();
        }

        @WithLock(name = "stock", mode = LockMode.READ)
        public void reading(Runnable work) {
            work.run();
        }

        @WithLock(name = "stock")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void apart(Runnable work) {
            work.run();
        }
    }

    @EnableTransactionManagement
    static class Database {
        @Bean
        DataSource dataSource(@Value("${url}") String url) {
            return new DriverManagerDataSource(url);
        }

        @Bean
        @Primary
        PlatformTransactionManager transactionManager(DataSource dataSource) {
            return new DataSourceTransactionManager(dataSource);
        }

        @Bean
        DataSourceTransactionManager second() {
            return new DataSourceTransactionManager(new DriverManagerDataSource(h2()));
        }
    }
}
