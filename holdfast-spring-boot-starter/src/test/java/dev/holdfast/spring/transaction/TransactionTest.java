package dev.holdfast.spring.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.RunOnce;
import dev.holdfast.spring.WithLock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.ParallelFlux;

/** Blocking transactions, on a real database. */
class TransactionTest {
    private static final App app = new App().start(Database.class, Ledger.class);

    private final Ledger ledger = app.bean(Ledger.class);
    private final DataSourceTransactionManager manager = app.bean(DataSourceTransactionManager.class);
    private final JdbcTemplate jdbc = new JdbcTemplate(app.bean(DataSource.class));

    @BeforeEach
    void emptyTable() {
        jdbc.execute("drop table if exists entry; create table entry(id int)");
    }

    @AfterEach
    void nothingStaysHeld() {
        assertThat(app.isLocked("ledger")).isFalse();
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @ParameterizedTest
    @EnumSource(Order.class)
    void theLockSurroundsTheMethodsTransaction(Order order) {
        try (App own = new App().start(order.configuration, Ledger.class)) {
            List<Boolean> locked = new ArrayList<>();
            own.bean(DataSourceTransactionManager.class).addListener(new TransactionExecutionListener() {
                @Override
                public void beforeBegin(TransactionExecution transaction) {
                    locked.add(own.isLocked("ledger"));
                }

                @Override
                public void afterCommit(TransactionExecution transaction, Throwable failure) {
                    locked.add(own.isLocked("ledger"));
                }
            });

            own.bean(Ledger.class).transactional(() -> {});

            assertThat(locked).containsExactly(true, true);
            assertThat(own.isLocked("ledger")).isFalse();
        }
    }

    @Test
    void aLostLeaseRollsBackTheMethodsOwnTransaction() {
        assertRollsBack(() -> ledger.transactional(this::writeAndLose));
    }

    @Test
    void aLostLeaseRollsBackATransactionThatTheMethodBeginsByHand() {
        assertRollsBack(() -> ledger.plain(() -> in(Propagation.REQUIRED, this::writeAndLose)));
    }

    @Test
    void aLossAfterTheCallRollsBackTheOuterTransaction() {
        assertRollsBack(() -> in(Propagation.REQUIRED, () -> {
            ledger.transactional(this::write);
            app.store.forceRelease("ledger");
        }));
    }

    @Test
    void theCheckComesAfterOtherWorkBeforeTheCommit() {
        assertRollsBack(() -> ledger.transactional(
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        writeAndLose();
                    }
                })));
    }

    @Test
    void aLossDoesNotRollBackALaterTransactionOfItsOwn() {
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> in(Propagation.REQUIRED, () -> {
                    ledger.plain(this::write);
                    app.store.forceRelease("ledger");
                    in(Propagation.REQUIRES_NEW, this::write);
                }));
        assertThat(rows()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUIRED", "REQUIRES_NEW", "NESTED", "NOT_SUPPORTED", "SUPPORTS"})
    void theReleaseWaitsForTheOutermostTransaction(Propagation between) {
        List<Long> tokens = new ArrayList<>();
        Runnable sale = () -> ledger.transactional(() -> {
            write();
            tokens.add(CurrentLease.get().token());
        });

        in(Propagation.REQUIRED, () -> {
            in(between, sale);
            assertThat(app.isLocked("ledger")).isTrue();
            sale.run();
            in(between, sale);
            assertThat(app.isLocked("ledger")).isTrue();
        });

        assertThat(tokens).hasSize(3).containsOnly(tokens.get(0));
        assertThat(rows()).isEqualTo(3);
    }

    @Test
    void aRollbackReleasesToo() {
        assertThatIllegalStateException()
                .isThrownBy(() -> in(Propagation.REQUIRED, () -> {
                    ledger.plain(this::write);
                    throw new IllegalStateException();
                }));
        assertThat(rows()).isZero();
    }

    @Test
    void aCommitThatFailsBeforeItStartsReleasesToo() {
        assertThatExceptionOfType(TransactionTimedOutException.class)
                .isThrownBy(() -> ledger.transactional(() ->
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void beforeCommit(boolean readOnly) {
                                throw new TransactionTimedOutException("too late");
                            }
                        })));
        assertThat(app.isLocked("ledger")).isFalse();

        ledger.plain(this::write);
    }

    @Test
    void moreNestedStageCallsThanCallbackThreadsAllFinish() {
        try (App own = new App().start(Database.class, Ledger.class)) {
            Ledger busy = own.bean(Ledger.class);
            Thread caller = Thread.currentThread();
            CompletableFuture<Void> allCalled = new CompletableFuture<>();
            CompletableFuture<?>[] calls = IntStream.range(0, 200)
                    .mapToObj(i -> busy.entry("outer" + i, () -> {
                        // A grant that comes at once lets the method run on the caller's thread.
                        if (!Thread.currentThread().equals(caller)) {
                            allCalled.join();
                        }
                        return busy.entry("inner" + i, () -> CompletableFuture.completedFuture("done"));
                    }))
                    .toArray(CompletableFuture<?>[]::new);
            allCalled.complete(null);

            assertThat(CompletableFuture.allOf(calls)).succeedsWithin(App.WAIT_LIMIT);
        }
    }

    @Test
    void anotherKindOfPublisherIsLeftAlone() {
        ParallelFlux<Integer> rails = Flux.just(1).parallel(1);

        assertThat(ledger.parallel(rails)).isSameAs(rails);
    }

    @Test
    void aMonoMethodIsCalledInsideItsBlockingTransaction() {
        assertThat(ledger.isInTransaction().block(App.WAIT_LIMIT)).isTrue();
    }

    @Test
    void aManagerThatIsNotABeanIsFollowedToo() {
        TransactionTemplate unseen =
                new TransactionTemplate(new DataSourceTransactionManager(app.bean(DataSource.class)));

        assertRollsBack(() -> unseen.executeWithoutResult(status -> {
            ledger.plain(this::write);
            assertThat(app.store.forceRelease("ledger")).isTrue();
        }));
        unseen.executeWithoutResult(status -> ledger.plain(this::write));
        assertThat(rows()).isEqualTo(1);
    }

    @Test
    void aStageMethodJoinsTheCallersTransactionAndOutlastsIt() {
        CompletableFuture<String> work = new CompletableFuture<>();
        List<CompletableFuture<String>> results = new ArrayList<>();

        in(Propagation.REQUIRED, () -> {
            results.add(ledger.later(() -> {
                assertThat(TransactionSynchronizationManager.isActualTransactionActive())
                        .isTrue();
                return CompletableFuture.completedFuture("first");
            }));
            assertThat(app.isLocked("ledger")).isTrue();
            ledger.plain(this::write);
            results.add(ledger.later(() -> work));
        });

        assertThat(app.isLocked("ledger")).isTrue();
        work.complete("second");
        assertThat(results).map(CompletableFuture::join).containsExactly("first", "second");
    }

    @Test
    void aLostLeaseRollsBackAStageMethodsOwnTransactionAndAJobs() {
        assertThat(ledger.transactionalLater(this::writeAndLose))
                .failsWithin(App.WAIT_LIMIT)
                .withThrowableThat()
                .withCauseInstanceOf(LeaseLostException.class);
        assertRollsBack(() -> ledger.job(this::writeAndLose));
    }

    @Test
    void aStageMethodDoesNotWaitForItsOwnThread() {
        ledger.transactional(() -> assertThat(ledger.later(CompletableFuture::new))
                .failsWithin(App.WAIT_LIMIT)
                .withThrowableThat()
                .withMessageContaining("belongs to this thread"));
    }

    private void assertRollsBack(Runnable work) {
        assertThatExceptionOfType(LeaseLostException.class).isThrownBy(work::run);
        assertThat(rows()).isZero();
    }

    private void in(Propagation propagation, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(manager);
        template.setPropagationBehavior(propagation.value());
        template.executeWithoutResult(status -> work.run());
    }

    private void write() {
        jdbc.update("insert into entry values (1)");
    }

    private void writeAndLose() {
        write();
        app.store.forceRelease("ledger");
    }

    private int rows() {
        return jdbc.queryForObject("select count(*) from entry", Integer.class);
    }

    enum Order {
        DEFAULT(Database.class),
        EARLY(EarlyTransactions.class);

        final Class<?> configuration;

        Order(Class<?> configuration) {
            this.configuration = configuration;
        }
    }

    static class Beans {
        @Bean
        EmbeddedDatabase database() {
            return new EmbeddedDatabaseBuilder()
                    .setType(EmbeddedDatabaseType.H2)
                    .generateUniqueName(true)
                    .build();
        }

        @Bean
        DataSourceTransactionManager manager(DataSource database) {
            return new DataSourceTransactionManager(database);
        }
    }

    @EnableTransactionManagement
    static class Database extends Beans {}

    @EnableTransactionManagement(order = -1000)
    static class EarlyTransactions extends Beans {}

    static class Ledger {
        @Transactional
        @WithLock(name = "entry", key = "#p0")
        public CompletableFuture<String> entry(String key, Supplier<CompletableFuture<String>> work) {
            return work.get();
        }

        @Transactional
        public ParallelFlux<Integer> parallel(ParallelFlux<Integer> rails) {
            return rails;
        }

        @Transactional
        @WithLock(name = "ledger")
        public Mono<Boolean> isInTransaction() {
            return Mono.just(TransactionSynchronizationManager.isActualTransactionActive());
        }

        @Transactional
        @WithLock(name = "ledger")
        public CompletableFuture<Void> transactionalLater(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture(null);
        }

        @Transactional
        @WithLock(name = "ledger")
        @RunOnce(name = "ledger")
        @Scheduled(cron = "@daily")
        public void job(Runnable work) {
            work.run();
        }

        @Transactional
        @WithLock(name = "ledger")
        public void transactional(Runnable work) {
            work.run();
        }

        @WithLock(name = "ledger")
        public void plain(Runnable work) {
            work.run();
        }

        @WithLock(name = "ledger")
        public CompletableFuture<String> later(Supplier<CompletableFuture<String>> work) {
            return work.get();
        }
    }
}
