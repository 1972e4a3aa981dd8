package dev.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.DistributedLock;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockMode;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Methods that have done their work when they return. */
class WithLockTest {
    private static final App app =
            new App().with("shop.name=north", "shop.lease=700s").start(Shop.class, Till.class);
    private final Shop shop = app.bean(Shop.class);

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void holdsTheLockForTheCallAndGivesItsLease() {
        Lease lease = shop.sell("a", () -> {
            assertThat(app.other.getMutex("stock:a").holder().orElseThrow().token())
                    .hasValue(CurrentLease.get().token());
            assertThatExceptionOfType(IllegalMonitorStateException.class).isThrownBy(CurrentLease.get()::close);
            return CurrentLease.get();
        });

        assertThat(lease.isValid()).isFalse();
        assertThat(app.isLocked("stock:a")).isFalse();
        assertThatIllegalStateException().isThrownBy(CurrentLease::get).withMessageContaining("another bean");
    }

    @Test
    void busyIsATypedExceptionThatNamesTheHolder() {
        try (Lease held = app.takeElsewhere("stock:busy")) {
            assertThatExceptionOfType(LockTimeoutException.class)
                    .isThrownBy(() -> shop.sell("busy", WithLockTest::never))
                    .satisfies(busy ->
                            assertThat(busy.holder().orElseThrow().token()).hasValue(held.token()));
            assertThat(shop.trySell("busy", WithLockTest::never)).isEmpty();
        }
        assertThat(shop.trySell("busy", () -> "sold")).hasValue("sold");
    }

    @Test
    void skippingHidesNeitherAnInnerTimeOutNorAnOutage() {
        try (Lease held = app.takeElsewhere("stock:inner")) {
            assertThatExceptionOfType(LockTimeoutException.class)
                    .isThrownBy(() -> shop.trySell("outer", () -> shop.sell("inner", WithLockTest::never)));
        }
        app.store.setReachable(false);
        try {
            assertThatExceptionOfType(StoreUnavailableException.class)
                    .isThrownBy(() -> shop.trySell("outage", WithLockTest::never));
        } finally {
            app.store.setReachable(true);
        }
    }

    @Test
    void nestedCallsAndTheThreadsLockReenterEachOther() {
        DistributedLock lock = app.holdfast.getLock(LockNames.of("stock", "n"));
        List<Long> tokens = shop.sell("n", () -> {
            long inner = shop.sell("n", () -> CurrentLease.get().token());
            return List.of(
                    inner, CurrentLease.get().token(), lock.currentLease().token());
        });

        assertThat(tokens).containsOnly(tokens.get(0));
        assertThat(app.isLocked("stock:n")).isFalse();
    }

    @Test
    void aLossIsThrownUnlessTheMethodHasItsOwnFailure() {
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> shop.sell("lost", () -> app.store.forceRelease("stock:lost")));

        IOException own = new IOException("disk");
        assertThatThrownBy(() -> shop.call(() -> {
                    app.store.forceRelease("call");
                    throw own;
                }))
                .isSameAs(own);
        assertThat(own.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
    }

    @Test
    void anInterruptIsThrownIfDeclaredAndOtherwiseKept() {
        Thread.currentThread().interrupt();
        assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> shop.sell("i", WithLockTest::never));
        assertThat(Thread.currentThread().isInterrupted()).isTrue();
        assertThatExceptionOfType(InterruptedException.class).isThrownBy(() -> shop.call(WithLockTest::never));
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void readersShareAndKeepWritersOut() {
        try (Lease reader =
                app.other.getReadWriteLock("stock:r").readSide().tryAcquire().orElseThrow()) {
            assertThat(shop.count("r", () -> 3)).isEqualTo(3);
            assertThat(shop.trySell("r", WithLockTest::never)).isEmpty();
        }
        assertThat(shop.sell("r", () -> shop.count("r", () -> 4))).isEqualTo(4);
        assertThatExceptionOfType(IllegalMonitorStateException.class)
                .isThrownBy(() -> shop.count("r", () -> shop.sell("r", WithLockTest::never)));
        assertThat(app.isLocked("stock:r")).isFalse();
    }

    @Test
    void severalLocksAreTakenInTheOrderOfTheirNames() throws Exception {
        CompletableFuture<Boolean> call;
        try (Lease middle = app.takeElsewhere("stock:m")) {
            call = CompletableFuture.supplyAsync(() -> shop.order(List.of("z", "m", "b", "z"), () -> {
                Lease lease = CurrentLease.get();
                return lease.token("stock:z") > lease.token("stock:b") && app.isLocked("till");
            }));
            App.eventually(() -> assertThat(app.isLocked("stock:b")).isTrue());
            assertThat(app.isLocked("stock:z") || app.isLocked("till")).isFalse();
        }
        assertThat(call.get(30, TimeUnit.SECONDS)).isTrue();
        assertThat(List.of("stock:b", "stock:m", "stock:z", "till")).noneMatch(app::isLocked);
    }

    @Test
    void oneBusyLockOfSeveralLeavesNoneHeld() {
        try (Lease held = app.takeElsewhere("stock:y")) {
            assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(() -> shop.move("y", "x"));
            assertThat(app.isLocked("stock:x")).isFalse();
        }
        shop.move("x", "x");
    }

    @Test
    void badArgumentsAreRefusedBeforeAnythingIsLocked() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shop.sell(null, WithLockTest::never))
                .withMessageContainingAll("\"stock\"", "#sku", "null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shop.order(List.of(), WithLockTest::never))
                .withMessageContaining("at least one");
    }

    @Test
    void argumentsAreNeverEvaluated() {
        for (String text : List.of("#{1+1}", "${shop.name}", "T(Math).abs(-1)", "#sku")) {
            assertThat(shop.sell(text, () -> CurrentLease.get().name())).isEqualTo("stock:" + text);
        }
    }

    @Test
    void placeholdersAndOptionsReachTheLease() {
        assertThatExceptionOfType(LeaseLostException.class)
                .isThrownBy(() -> shop.audit(new Line("a:b", 2), () -> {
                    assertThat(CurrentLease.get().name()).isEqualTo("north:a%3Ab:2:north");
                    assertThat(CurrentLease.get().remaining()).isGreaterThan(Duration.ofMinutes(10));
                    app.store.advance(Duration.ofMinutes(21));
                }))
                .satisfies(lost -> assertThat(lost.loss().reason()).isEqualTo(LeaseLoss.Reason.MAX_HOLD_REACHED));
    }

    @Test
    void anInterfacesAnnotationAppliesEvenToAnInheritedMethod() {
        assertThat(app.bean(Register.class).open("front")).isEqualTo("register:front");
    }

    @Test
    void anAnnotationOfOnesOwnCanCarryIt() {
        assertThat(shop.restock("c")).isEqualTo("stock:c");
    }

    private static Object never() {
        throw new AssertionError("The method ran");
    }

    record Line(String sku, int count) {}

    @Retention(RetentionPolicy.RUNTIME)
    @WithLock(name = "stock", key = "#sku")
    @interface StockLock {}

    static class Shop {
        @StockLock
        String restock(String sku) {
            return CurrentLease.get().name();
        }

        @WithLock(name = "stock", key = "#sku", waitFor = "20ms")
        <T> T sell(String sku, Supplier<T> work) {
            return work.get();
        }

        @WithLock(name = "stock", key = "#p0", skipIfBusy = true)
        <T> Optional<T> trySell(String sku, Supplier<T> work) {
            return Optional.of(work.get());
        }

        @WithLock(name = "stock", key = "#sku", mode = LockMode.READ)
        <T> T count(String sku, Supplier<T> work) {
            return work.get();
        }

        @WithLock(name = "till", waitFor = "30s", fair = true)
        @WithLock(name = "stock", each = "#skus")
        <T> T order(List<String> skus, Supplier<T> work) {
            return work.get();
        }

        @WithLock(name = "stock", key = "#from", waitFor = "20ms")
        @WithLock(name = "stock", key = "#to")
        void move(String from, String to) {}

        @WithLock(
                name = "${shop.name}",
                key = {"#line.sku", "#line.count()", "'${shop.name}'"},
                leaseTime = "${shop.lease}",
                maxHoldTime = "${shop.hold:20m}")
        void audit(Line line, Runnable work) {
            work.run();
        }

        @WithLock(name = "call")
        void call(Callable<?> work) throws Exception {
            work.call();
        }
    }

    interface Register {
        @WithLock(name = "register", key = "#id")
        String open(String id);
    }

    static class Drawer {
        public String open(String renamed) {
            return CurrentLease.get().name();
        }
    }

    static class Till extends Drawer implements Register {}
}
