package dev.holdfast.contract.recipes;

import static dev.holdfast.Job.Outcome.ALREADY_DONE;
import static dev.holdfast.Job.Outcome.RAN;
import static dev.holdfast.Job.Outcome.RUNNING_ELSEWHERE;
import static dev.holdfast.contract.support.Waits.WAIT_LIMIT;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.ConfigurationException;
import dev.holdfast.Job.Outcome;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.MarkStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One success for each key. */
@Needs(MarkStore.class)
public abstract class OnceContract extends ContractBase {
    private final AtomicInteger runs = new AtomicInteger();
    private final Leasable.Action<RuntimeException> task = lease -> runs.incrementAndGet();
    private final CompletableFuture<Boolean> work = new CompletableFuture<>();

    @AfterEach
    void removeTheRecord() {
        a.admin().forgetJob(name);
    }

    @Test
    void aSuccessIsRememberedUntilItIsForgotten() {
        assertThat(a.getOnce(name).forget()).isFalse();
        assertThat(a.getOnce(name).run(task)).isEqualTo(RAN);
        assertThat(a.getOnce(name).run(task)).isEqualTo(ALREADY_DONE);
        assertThat(b.getOnce(name).run(task)).isEqualTo(ALREADY_DONE);
        assertThat(a.admin().jobs(name, 10)).isEmpty();

        assertThat(b.getOnce(name).forget()).isTrue();

        assertThat(a.getOnce(name).run(task)).isEqualTo(RAN);
        assertThat(runs).hasValue(2);
        assertThat(clients.logged("WARN")).isEmpty();
    }

    @Test
    void theRecordExpires() {
        Stopwatch watch = new Stopwatch();
        assertThat(a.getOnce(name).rememberingFor(ofSeconds(1)).run(task)).isEqualTo(RAN);

        eventually(() -> assertThat(b.getOnce(name).run(task)).isEqualTo(RAN));
        assertThat(watch.elapsed()).isGreaterThan(ofMillis(990));
    }

    @Test
    void aTaskThatThrowsIsNotRemembered() {
        IOException failure = new IOException("card declined");

        assertThatThrownBy(() -> a.getOnce(name).run(lease -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(failureOf(b.getOnce(name).runAsync(lease -> failedFuture(failure))))
                .isSameAs(failure);

        assertThat(a.getOnce(name).run(task)).isEqualTo(RAN);
    }

    @Test
    void aRunWhoseGrantHasGoneIsToldAndNotRemembered() {
        Losses.assertLost(Reason.GONE_FROM_STORE, () -> a.getOnce(name).run(lease -> store.delete(name)));

        assertThat(b.getOnce(name).run(task)).isEqualTo(RAN);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCallDuringTheRunGivesWayOrWaitsForItsEnd(boolean succeeds) throws InterruptedException {
        CompletableFuture<Outcome> run = startRun();
        assertThat(a.getOnce(name).run(task)).isEqualTo(RUNNING_ELSEWHERE);
        assertThat(b.getOnce(name).run(ofMillis(50), task)).isEqualTo(RUNNING_ELSEWHERE);
        assertThat(b.getOnce(name).forget()).isFalse();
        awaitPlaces(0);
        Caller<Outcome> waiter = Caller.call(() -> b.getOnce(name).run(WAIT_LIMIT, task));
        awaitPlaces(1);

        boolean unused = succeeds ? work.complete(true) : work.completeExceptionally(new IOException());

        assertThat(waiter.result()).isEqualTo(succeeds ? ALREADY_DONE : RAN);
        assertThat(runs).hasValue(succeeds ? 0 : 1);
        eventually(() -> assertThat(run).isDone());
        assertThat(run.isCompletedExceptionally()).isNotEqualTo(succeeds);
    }

    @Test
    void aCancelledCallDoesNotRun() {
        CompletableFuture<Outcome> run = startRun();
        CompletableFuture<Outcome> waiter =
                b.getOnce(name).runAsync(WAIT_LIMIT, lease -> completedFuture(runs.incrementAndGet()));
        awaitPlaces(1);

        waiter.cancel(false);
        work.cancel(false);

        eventually(() -> assertThat(run).isCancelled());
        assertPromptlyFreeFor(b);
        assertThat(runs).hasValue(0);
        assertThat(b.getOnce(name).run(task)).isEqualTo(RAN);
    }

    @Test
    void racingDuplicatesRunOnce() {
        List<CompletableFuture<Outcome>> calls = IntStream.range(0, 50)
                .mapToObj(i -> (i % 2 == 0 ? a : b)
                        .getOnce(name)
                        .runAsync(
                                i % 3 == 0 ? Duration.ZERO : WAIT_LIMIT,
                                lease -> completedFuture(runs.incrementAndGet())))
                .toList();

        assertThat(calls.stream().map(Waits::resultOf)).containsOnlyOnce(RAN);
        assertThat(runs).hasValue(1);
    }

    @Test
    void theTaskCannotCloseItsLease() {
        Outcome outcome = a.getOnce(name).run(lease -> {
            assertThatThrownBy(lease::close).isInstanceOf(IllegalMonitorStateException.class);
            assertThatThrownBy(lease::closeAsync).isInstanceOf(IllegalMonitorStateException.class);
            assertThatThrownBy(() -> lease.closeAfter(ofSeconds(1))).hasMessageContaining("ends with its task");
        });

        assertThat(outcome).isEqualTo(RAN);
        assertThat(b.getOnce(name).run(task)).isEqualTo(ALREADY_DONE);
    }

    @Test
    void theNameOfAJobIsRefused() {
        a.getJob(name).run(Instant.parse("2030-01-01T12:00:00Z"), task);

        assertThatThrownBy(() -> b.getOnce(name).run(task))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("as a job");
        assertThatThrownBy(b.getOnce(name)::forget).isInstanceOf(ConfigurationException.class);
        assertThat(runs).hasValue(1);
    }

    /** Starts a run that lasts until {@link #work} completes. */
    private CompletableFuture<Outcome> startRun() {
        CompletableFuture<Lease> started = new CompletableFuture<>();
        CompletableFuture<Outcome> run = a.getOnce(name).runAsync(lease -> {
            started.complete(lease);
            return work;
        });
        resultOf(started);
        return run;
    }
}
