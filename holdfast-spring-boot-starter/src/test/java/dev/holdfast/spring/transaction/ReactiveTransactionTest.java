package dev.holdfast.spring.transaction;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static dev.holdfast.spring.ReactiveTest.TOKEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.LeaseLostException;
import dev.holdfast.spring.App;
import dev.holdfast.spring.CurrentLease;
import dev.holdfast.spring.Idempotent;
import dev.holdfast.spring.WithLock;
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.util.ClassUtils;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Spring's reactive transactions, over a resource that notes whether the lock was held at each step. */
class ReactiveTransactionTest {
    private static final App app = new App().start(Ledger.class, Manager.class, Transactions.class);

    private final Ledger ledger = app.bean(Ledger.class);
    private final Manager manager = app.bean(Manager.class);
    private final Mono<Boolean> lose = Mono.fromSupplier(() -> app.store.forceRelease("ledger"));

    @BeforeEach
    void reset() {
        manager.steps.clear();
        manager.commit = CompletableFuture.completedFuture(null);
    }

    @AfterEach
    void nothingStaysHeld() {
        eventually(() -> assertThat(app.isLocked("ledger")).isFalse());
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void theLockSurroundsTheMethodsTransaction() {
        ledger.locked(TOKEN).block(WAIT_LIMIT);
        ledger.lockedMany(Flux.just(1, 2)).blockLast(WAIT_LIMIT);

        assertThat(manager.steps).containsExactly("begin locked", "commit locked", "begin locked", "commit locked");
    }

    @Test
    void aKeyIsRememberedOnlyIfTheOuterTransactionCommits() {
        Mono<String> charge = ledger.once("7", Mono.just("charged"));

        ledger.required(charge.then(Mono.error(new ArithmeticException())))
                .onErrorComplete()
                .block(WAIT_LIMIT);
        assertThat(ledger.required(charge).block(WAIT_LIMIT)).isEqualTo("charged");

        assertThat(app.other.getOnce("payment:7").forget()).isTrue();
    }

    @Test
    void aKeyIsRememberedIfItsCommitOutlivesACancellation() {
        manager.commit = new CompletableFuture<>();
        Disposable subscription = ledger.once("8", Mono.just("charged")).subscribe();
        eventually(() -> assertThat(manager.steps).contains("commit free"));

        subscription.dispose();
        manager.commit.complete(null);

        eventually(() -> assertThat(app.isLocked("payment:8")).isFalse());
        assertThat(app.other.getOnce("payment:8").forget()).isTrue();
    }

    @Test
    void theBodyHasItsLeaseAndItsCallsReenter() {
        Supplier<Boolean> body = () -> CurrentLease.get().token() == ledger.blockingToken();

        assertThat(ledger.computed(body).block(WAIT_LIMIT)).isTrue();
        assertThat(ledger.computedMany(body).blockLast(WAIT_LIMIT)).isTrue();
    }

    @Test
    void aLostLeaseRollsBackTheMethodsOwnTransaction() {
        assertRollsBack(ledger.locked(lose));
        assertRollsBack(ledger.lockedMany(lose.flux()).then());
    }

    @Test
    void aLostLeaseRollsBackATransactionThatAnotherMethodBegins() {
        assertRollsBack(ledger.onlyLocked(ledger.required(lose)));
    }

    @Test
    void aLossAfterTheCallRollsBackTheOuterTransaction() {
        assertRollsBack(ledger.required(ledger.locked(TOKEN).then(lose)));
        assertRollsBack(ledger.onlyLocked(TOKEN).then(lose).as(TransactionalOperator.create(manager)::transactional));
    }

    @Test
    void theReleaseWaitsForTheOutermostTransactionAndLaterCallsReenter() {
        Mono<Long> call = ledger.onlyLocked(TOKEN);

        List<Long> tokens = ledger.required(Flux.concat(ledger.requiresNew(call), ledger.notSupported(call), call)
                        .collectList())
                .block(WAIT_LIMIT);

        assertThat(tokens).hasSize(3).containsOnly(tokens.get(0));
        assertThat(manager.steps).containsExactly("begin free", "begin free", "commit locked", "commit locked");
        assertThat(app.isLocked("ledger")).isFalse();
    }

    @Test
    void aCancelDuringTheCommitKeepsTheLockUntilThatEnds() {
        manager.commit = new CompletableFuture<>();
        Disposable subscription = ledger.locked(TOKEN).subscribe();
        eventually(() -> assertThat(manager.steps).contains("commit locked"));

        subscription.dispose();

        assertThat(app.other.getMutex("ledger").tryAcquire()).isEmpty();
        manager.commit.complete(null);
    }

    /** The check relies on the order in which Boot registers its transaction advisor and ours. */
    @Test
    void bootsOwnTransactionManagementIsCheckedToo() {
        Class<?> transactions = Stream.of(HoldfastAnnotationAutoConfiguration.class
                        .getAnnotation(AutoConfiguration.class)
                        .afterName())
                .filter(name -> ClassUtils.isPresent(name, null))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .findAny()
                .orElseThrow();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HoldfastAnnotationAutoConfiguration.class, transactions))
                .withBean(Holdfast.class, () -> app.holdfast, client -> client.setDestroyMethodName(""))
                .withBean(Manager.class, () -> manager)
                .withBean(Ledger.class)
                .run(context -> assertRollsBack(context.getBean(Ledger.class).locked(lose)));
    }

    private void assertRollsBack(Mono<?> work) {
        manager.steps.clear();
        StepVerifier.create(work).expectError(LeaseLostException.class).verify(WAIT_LIMIT);
        assertThat(manager.steps).hasSize(2).endsWith("rollback free");
    }

    @EnableTransactionManagement
    static class Transactions {}

    static class Ledger {
        @Transactional
        @WithLock(name = "ledger")
        public <T> Mono<T> computed(Supplier<T> body) {
            return Mono.just(body.get());
        }

        @Transactional
        @WithLock(name = "ledger")
        public <T> Flux<T> computedMany(Supplier<T> body) {
            return Flux.just(body.get());
        }

        @WithLock(name = "ledger", waitFor = "0s")
        public long blockingToken() {
            return CurrentLease.get().token();
        }

        @Transactional
        @WithLock(name = "ledger")
        public <T> Mono<T> locked(Mono<T> work) {
            return work;
        }

        @Transactional
        @WithLock(name = "ledger")
        public <T> Flux<T> lockedMany(Flux<T> work) {
            return work;
        }

        @WithLock(name = "ledger")
        public <T> Mono<T> onlyLocked(Mono<T> work) {
            return work;
        }

        @Transactional
        @Idempotent(name = "payment", key = "#id")
        public <T> Mono<T> once(String id, Mono<T> work) {
            return work;
        }

        @Transactional
        public <T> Mono<T> required(Mono<T> work) {
            return work;
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public <T> Mono<T> requiresNew(Mono<T> work) {
            return work;
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public <T> Mono<T> notSupported(Mono<T> work) {
            return work;
        }
    }

    @SuppressWarnings("serial")
    static class Manager extends AbstractReactiveTransactionManager {
        final List<String> steps = new CopyOnWriteArrayList<>();
        volatile CompletableFuture<Void> commit;
        private final Holdfast holdfast;

        Manager(Holdfast holdfast) {
            this.holdfast = holdfast;
        }

        @Override
        protected Object doGetTransaction(TransactionSynchronizationManager context) {
            return context.hasResource(this);
        }

        @Override
        protected boolean isExistingTransaction(Object transaction) {
            return (Boolean) transaction;
        }

        @Override
        protected Mono<Void> doBegin(
                TransactionSynchronizationManager context, Object transaction, TransactionDefinition definition) {
            context.bindResource(this, "open");
            return note("begin");
        }

        @Override
        protected Mono<Object> doSuspend(TransactionSynchronizationManager context, Object transaction) {
            return Mono.fromSupplier(() -> context.unbindResource(this));
        }

        @Override
        protected Mono<Void> doResume(TransactionSynchronizationManager context, Object transaction, Object resource) {
            return Mono.fromRunnable(() -> context.bindResource(this, resource));
        }

        @Override
        protected Mono<Void> doCommit(TransactionSynchronizationManager context, GenericReactiveTransaction status) {
            return note("commit").then(Mono.fromFuture(commit, true));
        }

        @Override
        protected Mono<Void> doRollback(TransactionSynchronizationManager context, GenericReactiveTransaction status) {
            return note("rollback");
        }

        @Override
        protected Mono<Void> doCleanupAfterCompletion(TransactionSynchronizationManager context, Object transaction) {
            return Mono.fromRunnable(() -> context.unbindResource(this));
        }

        private Mono<Void> note(String step) {
            return Mono.fromRunnable(
                    () -> steps.add(step + (holdfast.getLock("ledger").isLocked() ? " locked" : " free")));
        }
    }
}
