package dev.holdfast.spring;

import static dev.holdfast.spring.App.WAIT_LIMIT;
import static dev.holdfast.spring.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Methods that return a stage, and {@code @Async}. */
class StageTest {
    private static final App app = new App().start(Executors.class, Exports.class);

    private final Exports exports = app.bean(Exports.class);
    private final CompletableFuture<Lease> started = new CompletableFuture<>();
    private final CompletableFuture<String> work = new CompletableFuture<>();

    @AfterEach
    void nothingStaysHeld() {
        eventually(() -> assertThat(app.isLocked("export")).isFalse());
    }

    @AfterAll
    static void close() {
        app.close();
    }

    @Test
    void waitsWithoutBlockingAndHoldsUntilTheStageCompletes() {
        CompletableFuture<String> result;
        try (Lease held = app.takeElsewhere("export")) {
            result = exports.run(this::begin);
            assertThat(started).isNotDone();
        }
        assertThat(started.join().isValid()).isTrue();
        CompletableFuture<Boolean> lockedAtResult = result.thenApply(value -> app.isLocked("export"));

        work.complete("done");

        assertThat(result.join()).isEqualTo("done");
        assertThat(lockedAtResult.join()).isFalse();
    }

    @Test
    void failuresReachTheCallerAsThemselves() {
        IOException failure = new IOException("disk");
        assertThat(failureOf(exports.run(() -> CompletableFuture.failedFuture(failure))))
                .isSameAs(failure);
        assertThat(failureOf(exports.run(() -> {
                    throw new ArithmeticException();
                })))
                .isInstanceOf(ArithmeticException.class);
        assertThat(failureOf(
                        exports.run(() -> CompletableFuture.completedFuture("" + app.store.forceRelease("export")))))
                .isInstanceOf(LeaseLostException.class);
    }

    @Test
    void busyFailsTheStageOrSkips() {
        try (Lease held = app.takeElsewhere("export")) {
            assertThat(failureOf(exports.hurry())).isInstanceOf(LockTimeoutException.class);
            assertThat(exports.skip().join()).isEmpty();
        }
    }

    @Test
    void cancellingReachesTheWork() {
        CompletableFuture<String> result = exports.run(this::begin);
        started.join();

        result.cancel(true);

        eventually(() -> assertThat(work).isCancelled());
    }

    @Test
    void cancellingWithdrawsAWait() {
        try (Lease held = app.takeElsewhere("export")) {
            exports.run(this::begin).cancel(true);
        }
        assertThat(exports.run(() -> CompletableFuture.completedFuture("next")).join())
                .isEqualTo("next");
        assertThat(started).isNotDone();
    }

    @Test
    void aCallerThatGivesUpLeavesRunningWorkItsLock() {
        CompletableFuture<String> result = exports.run(this::begin);
        Lease lease = started.join();

        result.completeExceptionally(new IOException("gave up"));

        assertThat(lease.isValid()).isTrue();
        work.complete("late");
    }

    @Test
    void aNestedCallReentersAndKeepsTheLockAfterTheOuterOne() {
        long outer = Long.parseLong(exports.run(() -> {
                    var unused = exports.run(this::begin);
                    return CompletableFuture.completedFuture(exports.token());
                })
                .join());

        assertThat(started.join().token()).isEqualTo(outer);
        assertThat(started.join().isValid()).isTrue();
        work.complete("done");
    }

    @Test
    void asyncTakesTheLockOnItsExecutor() {
        Future<String> plain;
        CompletableFuture<String> stage;
        try (Lease held = app.takeElsewhere("export")) {
            plain = exports.inBackground();
            stage = exports.inBackgroundAsStage();
        }
        assertThat(plain).succeedsWithin(WAIT_LIMIT).asString().matches("background-\\d export");
        assertThat(stage).succeedsWithin(WAIT_LIMIT).asString().matches("background-\\d export");
    }

    private CompletableFuture<String> begin() {
        started.complete(CurrentLease.get());
        return work;
    }

    private static Throwable failureOf(CompletionStage<?> stage) {
        return stage.handle((value, failure) -> failure).toCompletableFuture().join();
    }

    @EnableAsync
    static class Executors {
        @Bean
        Executor taskExecutor() {
            return new SimpleAsyncTaskExecutor("background-");
        }
    }

    static class Exports {
        @WithLock(name = "export", waitFor = "30s")
        CompletableFuture<String> run(Supplier<CompletableFuture<String>> work) {
            return work.get();
        }

        @WithLock(name = "export", waitFor = "0")
        CompletionStage<String> hurry() {
            return CompletableFuture.completedFuture("ran");
        }

        @WithLock(name = "export", skipIfBusy = true)
        CompletableFuture<Optional<String>> skip() {
            return CompletableFuture.completedFuture(Optional.of("ran"));
        }

        @WithLock(name = "export")
        String token() {
            return Long.toString(CurrentLease.get().token());
        }

        @Async
        @WithLock(name = "export", waitFor = "30s")
        Future<String> inBackground() {
            return inBackgroundAsStage();
        }

        @Async
        @WithLock(name = "export", waitFor = "30s")
        CompletableFuture<String> inBackgroundAsStage() {
            return CompletableFuture.completedFuture(
                    Thread.currentThread().getName() + " " + CurrentLease.get().name());
        }
    }
}
