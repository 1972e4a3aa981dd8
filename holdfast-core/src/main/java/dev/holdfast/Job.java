package dev.holdfast;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** A task that every instance schedules, and that one of them runs for each tick. Runs never overlap. */
public interface Job {

    /** Returns the name of this job. */
    String name();

    /**
     * Runs the task on this thread, unless this tick or a later one has been started, or a run is under way.
     *
     * @param tick the time for which the run was scheduled, which is the same on every instance
     */
    <E extends Exception> Outcome run(Instant tick, Leasable.Action<E> task) throws E;

    /** Like {@link #run(Instant, Leasable.Action)}, but waits up to {@code wait} for a run that is under way. */
    <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException;

    /** Like {@link #run(Instant, Duration, Leasable.Action)}, without blocking. The run lasts as long as the stage. */
    CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task);

    /** What became of a call. */
    enum Outcome {
        /** This call ran the task. */
        RAN,
        /** This tick, or a later one, has had its run. */
        ALREADY_DONE,
        /** A run is under way, for this tick or another. */
        RUNNING_ELSEWHERE
    }
}
