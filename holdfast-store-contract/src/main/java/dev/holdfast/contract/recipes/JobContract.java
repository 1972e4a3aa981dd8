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

import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.Job.Outcome;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockOptions;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Stopwatch;
import dev.holdfast.spi.MarkStore;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** At most one run for each tick. */
@Needs(MarkStore.class)
public abstract class JobContract extends ContractBase {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
    private static final Instant LATER = NOON.plusMillis(1);

    private final List<Long> tokens = new CopyOnWriteArrayList<>();
    private final Leasable.Action<RuntimeException> task = lease -> tokens.add(lease.token());
    private final CompletableFuture<Boolean> work = new CompletableFuture<>();

    @AfterEach
    void removeTheRecord() {
        a.admin().forgetJob(name);
    }

    @Test
    void aTickRunsOnceAndAnEarlierOneNever() {
        assertThat(a.getJob(name).run(NOON, task)).isEqualTo(RAN);
        assertThat(b.getJob(name).run(NOON, task)).isEqualTo(ALREADY_DONE);
        assertThat(a.getJob(name).run(NOON.minusSeconds(60), task)).isEqualTo(ALREADY_DONE);
        assertThat(b.getJob(name).run(LATER, task)).isEqualTo(RAN);

        assertThat(tokens).hasSize(2).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aRunThatOutlastsItsLeaseTimeIsNotOverlapped() throws InterruptedException {
        CompletableFuture<Outcome> run = startRun(SHORT);

        assertThat(b.getJob(name).run(NOON, task)).isEqualTo(RUNNING_ELSEWHERE);
        assertThat(a.getJob(name).run(LATER, task)).isEqualTo(RUNNING_ELSEWHERE);
        assertThat(b.getJob(name).run(LATER, ofMillis(1200), task)).isEqualTo(RUNNING_ELSEWHERE);
        assertThat(b.getJob(name).run(NOON.minusMillis(1), task)).isEqualTo(ALREADY_DONE);

        work.complete(true);
        assertThat(resultOf(run)).isEqualTo(RAN);
        assertThat(tokens).isEmpty();
    }

    @Test
    void aCallThatWaitsDecidesWhenTheRunEndsUnlessItIsInterruptedOrCancelled() {
        CompletableFuture<Outcome> run = startRun(LockOptions.defaults());
        Job job = b.getJob(name);
        Caller<Outcome> interrupted = Caller.call(() -> job.run(LATER, WAIT_LIMIT, task));
        awaitPlaces(1);
        interrupted.interrupt();
        assertThat(interrupted.failure()).isInstanceOf(InterruptedException.class);
        job.runAsync(LATER, WAIT_LIMIT, lease -> completedFuture(tokens.add(-1L)))
                .cancel(false);
        awaitPlaces(0);

        Caller<Outcome> same = Caller.call(() -> job.run(NOON, WAIT_LIMIT, task));
        awaitPlaces(1);
        Caller<Outcome> next = Caller.call(() -> job.run(LATER, WAIT_LIMIT, task));
        work.complete(true);

        assertThat(List.of(resultOf(run), same.result(), next.result())).containsExactly(RAN, ALREADY_DONE, RAN);
        assertThat(tokens).hasSize(1).doesNotContain(-1L);
    }

    @Test
    void anExceptionReachesTheCallerAndUsesUpTheTick() {
        IOException failure = new IOException("disk full");

        assertThatThrownBy(() -> a.getJob(name).run(NOON, lease -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(b.getJob(name).run(NOON, task)).isEqualTo(ALREADY_DONE);
        assertThat(failureOf(a.getJob(name).runAsync(LATER, WAIT_LIMIT, lease -> failedFuture(failure))))
                .isSameAs(failure);
        assertThat(b.getJob(name).run(LATER, task)).isEqualTo(ALREADY_DONE);
    }

    @Test
    void aLostRunIsToldAndIsNotRepeated() {
        Losses.assertLost(
                Reason.GONE_FROM_STORE,
                () -> a.getJob(name, SHORT).run(NOON, lease -> {
                    store.delete(name);
                    Losses.of(lease).await(Reason.GONE_FROM_STORE);
                }));

        assertThat(b.getJob(name).run(NOON, task)).isEqualTo(ALREADY_DONE);
        assertThat(b.getJob(name).run(LATER, task)).isEqualTo(RAN);
    }

    @Test
    void racingInstancesRunEveryTickExactlyOnce() {
        int ticks = 15;
        List<Holdfast> instances = List.of(a, b, a, b);
        List<Integer> ran = new CopyOnWriteArrayList<>();

        for (int tick = 0; tick < ticks; tick++) {
            int number = tick;
            List<Caller<Outcome>> calls = instances.stream()
                    .map(client -> Caller.call(
                            () -> client.getJob(name).run(NOON.plusSeconds(number), lease -> ran.add(number))))
                    .toList();
            assertThat(calls.stream().map(Caller::result)).containsOnlyOnce(RAN);
        }

        assertThat(ran).isEqualTo(IntStream.range(0, ticks).boxed().toList());
    }

    @Test
    void theRecordExpires() {
        Stopwatch watch = new Stopwatch();
        assertThat(a.getJob(name).rememberingFor(ofSeconds(1)).run(NOON, task)).isEqualTo(RAN);

        eventually(() -> assertThat(b.getJob(name).run(NOON, task)).isEqualTo(RAN));

        assertThat(watch.elapsed()).isGreaterThan(ofMillis(990));
    }

    /** Starts the run for noon, which lasts until {@link #work} completes. */
    private CompletableFuture<Outcome> startRun(LockOptions options) {
        CompletableFuture<Lease> started = new CompletableFuture<>();
        CompletableFuture<Outcome> run = a.getJob(name, options).runAsync(NOON, WAIT_LIMIT, lease -> {
            started.complete(lease);
            return work;
        });
        resultOf(started);
        return run;
    }
}
