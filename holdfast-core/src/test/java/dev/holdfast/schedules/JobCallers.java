package dev.holdfast.schedules;

import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.memory.store.Simulation;
import dev.holdfast.schedules.LeaseChecker.Held;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;

/** Fires the ticks of the one job of a {@link RandomSchedule}, and checks what becomes of them. */
final class JobCallers {
    final NavigableSet<Instant> ticksRun = new ConcurrentSkipListSet<>();

    private final Simulation world;
    private final LeaseChecker checker;
    private final Consumer<Runnable> endLater;

    /** A run lasts until the action that {@code endLater} is given for it. */
    JobCallers(Simulation world, LeaseChecker checker, Consumer<Runnable> endLater) {
        this.world = world;
        this.checker = checker;
        this.endLater = endLater;
    }

    CompletableFuture<Job.Outcome> run(Job job, Instant tick, Duration wait) {
        Runnable startedOrEnded = checker.timedCall(wait, job);
        CompletableFuture<Void> started = new CompletableFuture<>();
        CompletableFuture<Job.Outcome> call = job.runAsync(tick, wait, lease -> {
            startedOrEnded.run();
            started.complete(null);
            return startRun(tick, lease);
        });
        var unused = call.whenComplete((outcome, failure) -> {
            if (!started.isDone()) {
                startedOrEnded.run();
            }
            checker.require(
                    outcome == null || started.isDone() == (outcome == Job.Outcome.RAN),
                    "the outcome is true",
                    outcome);
        });
        return call;
    }

    private CompletableFuture<Void> startRun(Instant tick, Lease lease) {
        Held held = checker.received(lease, LeaseChecker.WHOLE);
        checker.require(ticksRun.add(tick), "a tick runs once", tick);
        checker.require(
                ticksRun.last().equals(tick) || world.wasRemoved(lease.name(), lease.token()),
                "ticks only go forward",
                tick);
        CompletableFuture<Void> run = new CompletableFuture<>();
        endLater.accept(() -> {
            held.releasing();
            run.complete(null);
        });
        return run;
    }
}
