package dev.holdfast.spring.transaction;

import static dev.holdfast.Job.Outcome.RUNNING_ELSEWHERE;
import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spring.AlreadyDoneException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.internal.transaction.TransactionWatcher;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** A key is remembered only when its method has returned and its transaction has committed. */
class IdempotentTest {
    private static final App app = new App().start(TransactionTest.Database.class, Payments.class);

    private final Payments payments = app.bean(Payments.class);
    private final DataSourceTransactionManager manager = app.bean(DataSourceTransactionManager.class);
    private final String id = UUID.randomUUID().toString();
    private final AtomicInteger runs = new AtomicInteger();
    private final Runnable count = runs::incrementAndGet;

    @AfterEach
    void nothingStaysHeld() {
        eventually(() -> assertThat(app.isLocked("payment:" + id)).isFalse());
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void aDuplicateIsRefusedOrSkipped() {
        assertThat(payments.charge(id, count)).isEqualTo("charged");

        assertThatExceptionOfType(AlreadyDoneException.class)
                .isThrownBy(() -> payments.charge(id, count))
                .satisfies(duplicate -> assertThat(duplicate.name()).isEqualTo("payment:" + id));
        payments.skipping(id, count);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aBlankKeyIsRefusedBecauseAllSuchCallsWouldBeDuplicates() {
        assertThatExceptionOfType(IllegalArgumentException.class)
                .isThrownBy(() -> payments.skipping(" ", count))
                .withMessageContaining("blank");

        assertThat(runs).hasValue(0);
    }

    @Test
    void aCallDuringTheRunIsNeverSkipped() {
        try (Lease running = app.takeElsewhere("payment:" + id)) {
            assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(() -> payments.skipping(id, count));
        }

        assertThat(runs).hasValue(0);
    }

    @Test
    void aMethodThatThrowsRollsBackOrLosesItsLeaseIsNotRemembered() {
        assertThatIllegalStateException().isThrownBy(() -> payments.charge(id, IdempotentTest::decline));
        payments.charge(
                id, () -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly());
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> payments.charge(id, () -> app.store.forceRelease("payment:" + id)));

        assertThat(isRemembered()).isFalse();
    }

    @Test
    void theKeyIsHeldUntilTheCallersTransactionCommits() {
        in(Propagation.REQUIRED, true, () -> {
            payments.charge(id, count);
            assertThat(app.other.getOnce("payment:" + id).run(Lease::checkValid))
                    .isEqualTo(RUNNING_ELSEWHERE);
            payments.skipping(id, count);
        });

        assertThat(runs).hasValue(1);
        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aRetryInsideTheCallersTransactionRuns() {
        in(Propagation.REQUIRED, true, () -> {
            assertThatIllegalStateException().isThrownBy(() -> payments.skipping(id, IdempotentTest::decline));
            payments.skipping(id, count);
            payments.skipping(id, count);
        });

        assertThat(runs).hasValue(1);
        assertThat(isRemembered()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "REQUIRED,      true,  false, false",
        "NESTED,        false, true,  false",
        "NESTED,        true,  false, false",
        "NESTED,        true,  true,  true",
        "REQUIRES_NEW,  false, true,  false",
        "REQUIRES_NEW,  true,  false, true",
        "NOT_SUPPORTED, true,  false, true"
    })
    void onlyTheTransactionsThatHaveTheWorkCount(
            Propagation inner, boolean innerCommits, boolean outerCommits, boolean remembered) {
        in(Propagation.REQUIRED, outerCommits, () -> in(inner, innerCommits, () -> payments.charge(id, count)));

        assertThat(isRemembered()).isEqualTo(remembered);
    }

    @Test
    void aMethodWithATransactionOfItsOwnOutlivesItsCallersRollback() {
        in(Propagation.REQUIRED, false, () -> payments.apart(id, count));

        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aSideTransactionThatRollsBackDoesNotUndoTheSuccess() {
        in(Propagation.REQUIRED, true, () -> payments.charge(id, () -> in(Propagation.REQUIRES_NEW, false, count)));

        assertThat(isRemembered()).isTrue();
    }

    @Test
    void theCallersCommitDoesNotUndoTheMethodsOwnRollback() {
        in(
                Propagation.REQUIRED,
                true,
                () -> payments.nested(
                        id,
                        () -> TransactionAspectSupport.currentTransactionStatus()
                                .setRollbackOnly()));

        assertThat(isRemembered()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRollbackOfAMessageListenerDoesNotUndoACommitInTheDatabase(boolean joins) {
        EmbeddedDatabase broker = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .build();
        DataSourceTransactionManager ofMessages = new DataSourceTransactionManager(broker);
        new TransactionWatcher().postProcessAfterInitialization(ofMessages, "messages");

        new TransactionTemplate(ofMessages).executeWithoutResult(status -> {
            in(joins ? Propagation.REQUIRED : Propagation.SUPPORTS, true, () -> payments.charge(id, count));
            status.setRollbackOnly();
        });

        broker.shutdown();
        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aMethodWithoutATransactionIsJudgedByItsReturn() {
        payments.skipping(id, () -> in(Propagation.REQUIRED, false, count));

        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aCompensationAfterARollbackIsRemembered() {
        in(
                Propagation.REQUIRED,
                false,
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCompletion(int status) {
                        payments.skipping(id, count);
                    }
                }));

        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aSecondMethodWithTheSameKeyIsPartOfTheRun() {
        payments.skipping(id, () -> payments.charge(id, count));

        assertThat(runs).hasValue(1);
        assertThat(isRemembered()).isTrue();
    }

    @Test
    void aKeyThatIsAlsoTheCallersLockIsRefused() {
        assertThatExceptionOfType(IllegalMonitorStateException.class)
                .isThrownBy(() -> payments.locked(id, () -> payments.skipping(id, count)))
                .withMessageContaining("a name of its own");
    }

    @Test
    void aStageOrAMonoIsRememberedOnlyIfItCompletes() {
        assertThat(payments.later(id, CompletableFuture.failedFuture(new IOException())))
                .failsWithin(WAIT_LIMIT)
                .withThrowableThat()
                .havingCause()
                .isInstanceOf(IOException.class)
                .matches(failure -> failure.getSuppressed().length == 0);
        Disposable cancelled = payments.reactive(id, Mono.never()).subscribe();
        eventually(() -> assertThat(app.isLocked("payment:" + id)).isTrue());
        cancelled.dispose();

        assertThat(payments.reactive(id, Mono.just("paid")).block(WAIT_LIMIT)).isEqualTo("paid");
        assertThat(payments.later(id, CompletableFuture.completedFuture("again")))
                .failsWithin(WAIT_LIMIT)
                .withThrowableThat()
                .withCauseInstanceOf(AlreadyDoneException.class);
    }

    @Test
    void anAnnotationThatCannotWorkFailsTheStartUp() {
        assertThat(refusalOf(NoKey.class)).contains("@Idempotent", "no key");
        assertThat(refusalOf(ShortMemory.class)).contains("remembered", "at least 1 s");
        assertThat(refusalOf(NothingToReturn.class)).contains("A skipped call");
    }

    private static void decline() {
        throw new IllegalStateException("declined");
    }

    private static String refusalOf(Class<?> bean) {
        try (App own = new App()) {
            return App.refusal(catchThrowable(() -> own.start(bean)));
        }
    }

    private boolean isRemembered() {
        return app.other.getOnce("payment:" + id).forget();
    }

    private void in(Propagation propagation, boolean commits, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(manager);
        template.setPropagationBehavior(propagation.value());
        template.executeWithoutResult(status -> {
            work.run();
            if (!commits) {
                status.setRollbackOnly();
            }
        });
    }

    static class Payments {
        @Transactional
        @Idempotent(name = "payment", key = "#id")
        public String charge(String id, Runnable work) {
            work.run();
            return "charged";
        }

        @Idempotent(name = "payment", key = "#id", skipIfDone = true)
        public void skipping(String id, Runnable work) {
            work.run();
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @Idempotent(name = "payment", key = "#id")
        public void apart(String id, Runnable work) {
            work.run();
        }

        @Transactional(propagation = Propagation.NESTED)
        @Idempotent(name = "payment", key = "#id")
        public void nested(String id, Runnable work) {
            work.run();
        }

        @WithLock(name = "payment", key = "#id")
        public void locked(String id, Runnable work) {
            work.run();
        }

        @Idempotent(name = "payment", key = "#id")
        public CompletableFuture<String> later(String id, CompletableFuture<String> work) {
            return work;
        }

        @Idempotent(name = "payment", key = "#id", waitFor = "30s")
        public Mono<String> reactive(String id, Mono<String> work) {
            return work;
        }
    }

    static class NoKey {
        @Idempotent(
                name = "payment",
                key = {})
        public void charge() {}
    }

    static class ShortMemory {
        @Idempotent(name = "payment", key = "#id", rememberFor = "5ms")
        public void charge(String id) {}
    }

    static class NothingToReturn {
        @Idempotent(name = "payment", key = "#id", skipIfDone = true)
        public String charge(String id) {
            return id;
        }
    }
}
