package dev.holdfast.cli.run;

import dev.holdfast.Holdfast;
import dev.holdfast.HoldfastException;
import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/**
 * One call of {@code holdfast run --every}, which is one tick of the {@link Job} of that name.
 *
 * @param called when the wrapper was called, which decides the period however long the store then takes
 * @param waitLimit how long to wait for a run that is under way
 */
public record PeriodicRun(String name, Periods periods, Instant called, Duration waitLimit) {

    /** Runs the command if its period has had no run. Otherwise it returns why not. */
    public Optional<String> run(Holdfast holdfast, Supervisor supervisor)
            throws RunFailure, IOException, InterruptedException {
        // A machine that lacks the command must leave the period to one that has it.
        supervisor.checkProgram();

        // The asynchronous forms, because a signal must end the wait, and the untimed blocking form ignores interrupts.
        Job job = holdfast.getJob(name).rememberingFor(periods.memory());
        Instant tick = periods.tickAt(called);
        CompletableFuture<Lease> started = new CompletableFuture<>();
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Function<Lease, CompletionStage<?>> task = lease -> {
            started.complete(lease);
            return ended;
        };
        // A timed form with no wait could use the tick up on a slow machine, and not run.
        CompletableFuture<Job.Outcome> outcome =
                waitLimit.isZero() ? job.runAsync(tick, task) : job.runAsync(tick, waitLimit, task);
        awaitEither(started, outcome);
        if (!started.isDone()) {
            return Optional.of(whyNot(holdfast, Futures.resultOf(outcome), tick));
        }

        try {
            supervisor.run(started.join(), Map.of("HOLDFAST_TICK", textOf(tick)));
        } catch (RunFailure | IOException | InterruptedException | RuntimeException e) {
            // The job records a failure, and attaches a loss to it as suppressed.
            ended.completeExceptionally(e);
            outcome.exceptionally(same -> Job.Outcome.RAN).join();
            throw e;
        }
        ended.complete(null);
        Futures.resultOf(outcome);
        return Optional.empty();
    }

    private static void awaitEither(CompletableFuture<?> started, CompletableFuture<?> outcome)
            throws InterruptedException {
        try {
            CompletableFuture.anyOf(started, outcome).get();
        } catch (ExecutionException e) {
            // The caller finds it in the outcome.
        } catch (InterruptedException e) {
            outcome.cancel(false);
            throw e;
        }
    }

    private String whyNot(Holdfast holdfast, Job.Outcome outcome, Instant tick) {
        String skipped = "Skipped job " + Text.quote(name) + " for the period from " + textOf(tick) + ": ";
        if (outcome == Job.Outcome.RUNNING_ELSEWHERE) {
            return skipped + "it is running elsewhere" + holder(holdfast) + ".";
        }
        ZoneId machine = ZoneId.systemDefault();
        return skipped + "this period has had its run, or a later one has started."
                + (periods.followsClockChange(called, machine)
                        ? " The clocks have just changed here. To count periods by them, add --zone " + machine + "."
                        : "");
    }

    private String holder(Holdfast holdfast) {
        try {
            return holdfast.getMutex(name)
                    .holder()
                    .map(holder -> ", held by " + holder)
                    .orElse("");
        } catch (HoldfastException e) {
            // The skip stands, and is no failure.
            return "";
        }
    }

    private String textOf(Instant tick) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(periods.onWallClock(tick));
    }
}
