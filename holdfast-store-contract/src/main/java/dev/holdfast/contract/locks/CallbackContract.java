package dev.holdfast.contract.locks;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.awaitPlace;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.throughout;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LeaseLostException;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The forms that run a body under a lease. */
public abstract class CallbackContract extends ContractBase {
    private final IOException bodyFailure = new IOException("The disk is full");
    private final AtomicBoolean bodyRan = new AtomicBoolean();
    private final CompletableFuture<Lease> started = new CompletableFuture<>();
    private final CompletableFuture<String> work = new CompletableFuture<>();

    @Test
    void callHoldsTheLockForTheBodyAndReturnsItsResult() throws InterruptedException {
        String result = a.getMutex(name).call(WAIT_LIMIT, lease -> {
            assertBusyFor(b);
            return lease.name();
        });

        assertThat(result).isEqualTo(name);
        assertFreeFor(b);
    }

    @Test
    void aBodyThatThrowsStillReleases() {
        assertThatThrownBy(() -> a.getMutex(name).run(WAIT_LIMIT, lease -> {
                    throw bodyFailure;
                }))
                .isSameAs(bodyFailure)
                .hasNoSuppressedExceptions();
        assertFreeFor(b);
    }

    @Test
    void noBodyRunsWhileTheLockIsBusy() {
        try (Lease held = take(b)) {
            assertThatThrownBy(() -> a.getMutex(name).run(ofMillis(20), lease -> bodyRan.set(true)))
                    .isInstanceOf(LockTimeoutException.class);
            assertThat(failureOf(a.getMutex(name).callAsync(ofMillis(20), this::startWork)))
                    .isInstanceOf(LockTimeoutException.class);
        }
        assertThat(bodyRan).isFalse();
        assertThat(started).isNotDone();
    }

    @Test
    void aLossDuringTheBodyReplacesItsResult() {
        Losses.assertLost(Reason.GONE_FROM_STORE, () -> a.getMutex(name).run(WAIT_LIMIT, lease -> store.delete(name)));
    }

    @Test
    void theBodysOwnExceptionStaysPrimaryOverALoss() {
        assertThatThrownBy(() -> a.getMutex(name).run(WAIT_LIMIT, lease -> {
                    store.delete(name);
                    throw bodyFailure;
                }))
                .isSameAs(bodyFailure);
        assertThat(bodyFailure.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
    }

    @Test
    void callAsyncHoldsTheLockUntilTheStageCompletes() {
        CompletableFuture<String> call = startCall();
        assertBusyFor(b);
        assertThat(call).isNotDone();

        work.complete("done");
        assertThat(resultOf(call)).isEqualTo("done");
        assertFreeFor(b);
    }

    @Test
    void callAsyncReleasesIfTheBodyThrowsInsteadOfReturningAStage() {
        RuntimeException failure = new UncheckedIOException(bodyFailure);
        CompletableFuture<String> call = a.getMutex(name).callAsync(WAIT_LIMIT, lease -> {
            throw failure;
        });

        assertThat(failureOf(call)).isSameAs(failure);
        assertFreeFor(b);
    }

    @Test
    void callAsyncReportsALoss() {
        CompletableFuture<String> call = startCall();
        store.delete(name);
        work.complete("done");

        assertThat(failureOf(call)).isInstanceOf(LeaseLostException.class);
    }

    @Test
    void callAsyncKeepsTheFailureOfTheStagePrimaryOverALoss() {
        CompletableFuture<String> call = startCall();
        store.delete(name);
        work.completeExceptionally(bodyFailure);

        assertThat(failureOf(call)).isSameAs(bodyFailure);
        assertThat(bodyFailure.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
    }

    @Test
    void cancellingACallThatWaitsWithdrawsIt() {
        try (Lease held = take(b)) {
            CompletableFuture<String> call = a.getMutex(name).callAsync(WAIT_LIMIT, this::startWork);
            awaitPlace(a.getMutex(name));
            assertThat(call.cancel(false)).isTrue();
            within(PROMPTLY, () -> assertThat(busyNames(a)).isZero());
        }
        assertFreeFor(b);
        assertThat(started).isNotDone();
    }

    @Test
    void cancellingACallThatRunsKeepsTheLockUntilItsWorkEnds() {
        assertThat(startCall().cancel(false)).isTrue();
        throughout(ofMillis(100), () -> assertBusyFor(b));

        work.complete("done");
        assertPromptlyFreeFor(b);
    }

    private CompletableFuture<String> startCall() {
        CompletableFuture<String> call = a.getMutex(name).callAsync(WAIT_LIMIT, this::startWork);
        resultOf(started).checkValid();
        return call;
    }

    private CompletableFuture<String> startWork(Lease lease) {
        started.complete(lease);
        return work;
    }
}
