package dev.holdfast.spring;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** The locks of a method are taken by the engine's multi-lock, and each is re-entered by itself. */
class SeveralLocksTest {
    @AutoClose
    private final App app = new App().start(Shop.class);

    private final Shop shop = app.bean(Shop.class);

    @AfterEach
    void nothingStaysHeld() {
        assertThat(List.of("a", "b", "c")).noneMatch(app::isLocked);
    }

    @ParameterizedTest
    @EnumSource
    void aLockThatIsLostDuringTheWaitIsTakenAgain(Way way) {
        CompletableFuture<Boolean> call;
        try (Lease busy = app.takeElsewhere("b")) {
            call = way.call(shop, () -> CurrentLease.get().isValid() && app.isLocked("a"));
            awaitWaiterFor("b");
            app.store.forceRelease("a");
        }
        assertThat(call).succeedsWithin(WAIT_LIMIT).isEqualTo(true);
    }

    @ParameterizedTest
    @EnumSource
    void theMaximumHoldTimeCountsFromWhenAllAreHeld(Way way) {
        CompletableFuture<Boolean> call;
        AtomicReference<Duration> left = new AtomicReference<>();
        try (Lease busy = app.takeElsewhere("b")) {
            call = way.call(shop, () -> {
                left.set(CurrentLease.get().remaining());
                app.store.advance(Duration.ofMinutes(11));
                eventually(() -> assertThat(app.isLocked("a")).isFalse());
                return true;
            });
            awaitWaiterFor("b");
            app.store.advance(Duration.ofMinutes(8));
        }
        assertThat(call)
                .failsWithin(WAIT_LIMIT)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(LeaseLostException.class);
        assertThat(left.get()).isGreaterThan(Duration.ofMinutes(9));
        eventually(this::nothingStaysHeld);
    }

    @ParameterizedTest
    @EnumSource
    void eachNameKeepsItsMode(Way way) {
        try (Lease reader =
                app.other.getReadWriteLock("c").readSide().tryAcquire().orElseThrow()) {
            assertThat(way.call(
                            shop,
                            () -> app.other
                                    .getReadWriteLock("a")
                                    .readSide()
                                    .tryAcquire()
                                    .isEmpty()))
                    .succeedsWithin(WAIT_LIMIT)
                    .isEqualTo(true);
        }
    }

    @Test
    void aCancelledCallLetsGoOfWhatItHas() {
        try (Lease busy = app.takeElsewhere("b")) {
            CompletableFuture<Boolean> call = shop.stage(() -> true);
            awaitWaiterFor("b");
            call.cancel(false);
            eventually(() -> assertThat(app.isLocked("a")).isFalse());
        }
        eventually(this::nothingStaysHeld);
    }

    @Test
    void theThreadsLocksAndTheMethodsReenterEachOther() {
        DistributedLock a = app.holdfast.getLock("a");
        DistributedLock c = app.holdfast.getLock("c");
        assertThat(c.tryLock()).isTrue();
        shop.blocking(() -> {
            assertThat(a.tryLock()).isTrue();
            assertThat(a.currentLease().token()).isEqualTo(CurrentLease.get().token("a"));
            return shop.blocking(() -> CurrentLease.get().isValid());
        });

        assertThat(List.of(a.getHoldCount(), c.getHoldCount())).containsOnly(1);
        assertThat(app.isLocked("a") && !app.isLocked("b")).isTrue();
        a.unlock();
        c.unlock();
    }

    @Test
    void aWriteInsideAReadIsRefused() {
        DistributedLock read = app.holdfast.getReadWriteLock("b").readLock();
        assertThat(read.tryLock()).isTrue();
        assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(() -> shop.blocking(() -> true));
        read.unlock();
    }

    @Test
    void aLockThatTheThreadHasLostIsNotTakenAfresh() {
        DistributedLock b = app.holdfast.getLock("b");
        assertThat(b.tryLock()).isTrue();
        app.store.forceRelease("b");

        assertThatExceptionOfType(LeaseLostException.class).isThrownBy(() -> shop.blocking(() -> true));
    }

    @Test
    void aNestedCallThatOutlastsTheOuterKeepsOnlyItsOwnName() {
        CompletableFuture<Void> work = new CompletableFuture<>();
        AtomicReference<CompletableFuture<Void>> nested = new AtomicReference<>();
        shop.stage(() -> nested.compareAndSet(null, shop.onlyB(work))).join();

        assertThat(app.isLocked("b") && !app.isLocked("a")).isTrue();
        work.complete(null);
        nested.get().join();
    }

    @Test
    void aTransactionKeepsThemAllAndDoesNotCommitWithoutOne() {
        try (App withDatabase = new App().start(Shop.class, Database.class)) {
            Shop inner = withDatabase.bean(Shop.class);
            TransactionTemplate transactions =
                    new TransactionTemplate(withDatabase.bean(DataSourceTransactionManager.class));

            assertThatExceptionOfType(LeaseLostException.class)
                    .isThrownBy(() -> transactions.executeWithoutResult(status -> {
                        inner.blocking(() -> true);
                        inner.blocking(() -> true);
                        assertThat(List.of("a", "b", "c")).allMatch(withDatabase::isLocked);
                        withDatabase.store.forceRelease("b");
                    }));
            transactions.executeWithoutResult(status -> {
                inner.stage(() -> true).join();
                assertThat(List.of("a", "b", "c")).allMatch(withDatabase::isLocked);
            });

            assertThat(List.of("a", "b", "c")).noneMatch(withDatabase::isLocked);
        }
    }

    private void awaitWaiterFor(String name) {
        eventually(() -> assertThat(app.other.admin().inspect(name).waiters()).isNotEmpty());
    }

    enum Way {
        BLOCKING,
        STAGE,
        MONO;

        CompletableFuture<Boolean> call(Shop shop, Supplier<Boolean> work) {
            return switch (this) {
                case BLOCKING -> CompletableFuture.supplyAsync(() -> shop.blocking(work));
                case STAGE -> shop.stage(work);
                case MONO -> shop.mono(work).toFuture();
            };
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @WithLock(name = "a", waitFor = "1h", leaseTime = "1h", maxHoldTime = "10m")
    @WithLock(name = "b", leaseTime = "1h")
    @WithLock(name = "c", leaseTime = "1h", mode = LockMode.READ)
    @interface ThreeLocks {}

    static class Shop {
        @ThreeLocks
        boolean blocking(Supplier<Boolean> work) {
            return work.get();
        }

        @ThreeLocks
        CompletableFuture<Boolean> stage(Supplier<Boolean> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @ThreeLocks
        Mono<Boolean> mono(Supplier<Boolean> work) {
            return Mono.just(work.get());
        }

        @WithLock(name = "b")
        CompletableFuture<Void> onlyB(CompletableFuture<Void> work) {
            return work;
        }
    }

    static class Database {
        @Bean
        DataSourceTransactionManager transactionManager() {
            return new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }
}
