package dev.holdfast;

import dev.holdfast.util.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * A task that every instance schedules, and that one of them runs for each tick. A run holds the lock of the job's
 * name, so runs do not overlap while its lease is valid.
 *
 * <p>A tick runs <b>at most once</b>. The store records it before the task starts, so a crash, an exception or a lost
 * lease uses the tick up, and the next tick runs as usual. Ticks only go forward: once one has started, no earlier one
 * will.
 */
public interface Job {

    /**
     * Returns the start of the period that {@code time} falls in, counting periods from 1970-01-01T00:00Z.
     *
     * @throws IllegalArgumentException unless the time is from 1970 to 2199, and the period is a whole number of
     *     milliseconds from 1 ms to 365 days
     */
    static Instant tickAt(Instant time, Duration period) {
        long length = Limits.periodMillis(period);
        return Instant.ofEpochMilli(Limits.tickMillis(time) / length * length);
    }

    /** Returns the name of this job. */
    String name();

    /**
     * Returns a view whose runs the store remembers for this long: 1 s to 365 days, and 7 days by default. A call that
     * comes after the record has expired runs its tick again.
     */
    Job rememberingFor(Duration time);

    /**
     * Runs the task on this thread, unless this tick or a later one has been started, or a run is under way. It does
     * not wait for a run. It does wait, whatever the interrupt status, for an instance that holds the lock without
     * running, which takes a round trip, or one lease if that instance dies just then.
     *
     * @param tick the time for which the run was scheduled, which is the same on every instance: from 1970 to 2199,
     *     and read to the millisecond
     * @throws E what the task threw, with any loss attached as suppressed
     * @throws LeaseLostException if the lease was lost before the task ended
     * @throws StoreUnavailableException if the store did not answer. The task has not run; the tick may be used up, and
     *     calling again is safe
     * @throws ConfigurationException if the store refuses this client's commands
     * @throws IllegalStateException if the client is closed
     */
    <E extends Exception> Outcome run(Instant tick, Leasable.Action<E> task) throws E;

    /**
     * Like {@link #run(Instant, Leasable.Action)}, but waits up to {@code wait} for a run that is under way, and
     * within a second more has started the task or ended. Once the tick is being recorded, an interrupt no longer stops
     * the call: the task runs with the interrupt status set.
     *
     * @throws StoreUnavailableException if the store did not answer in time. The task has not run; the message tells if
     *     the tick may be used up, and calling again is safe
     * @throws LockTimeoutException if the time is up and the lock is held by an instance that has stalled without
     *     running anything
     */
    <E extends Exception> Outcome run(Instant tick, Duration wait, Leasable.Action<E> task)
            throws E, InterruptedException;

    /**
     * Like {@link #run(Instant, Leasable.Action)}, without blocking. The task starts on a callback thread,
     * and the run lasts as long as its stage. The future fails with whatever {@code run} would throw. Cancelling it
     * withdraws a call that still waits, but does not stop a task whose tick is being recorded, or has been.
     */
    CompletableFuture<Outcome> runAsync(Instant tick, Function<? super Lease, ? extends CompletionStage<?>> task);

    /** Like {@link #runAsync(Instant, Function)}, with the wait and the time limit of the timed {@code run}. */
    CompletableFuture<Outcome> runAsync(
            Instant tick, Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task);

    /** What the store knows of a job's latest run. Times are by the clock of the instance that ran it. */
    interface LastRun {
        /** Returns the name of the job. */
        String name();

        /** Returns the tick that it was for. */
        Instant tick();

        /** Returns how it stands. */
        Status status();

        /** Returns the name of the client that ran it. This and what follows are unknown for a client of 0.1.0. */
        Optional<String> clientName();

        /** Returns that client's host. */
        Optional<String> host();

        /** Returns that client's process id. */
        OptionalLong pid();

        /** Returns when it started. */
        Optional<Instant> started();

        /** Returns how long it took, if it has finished or failed. */
        Optional<Duration> duration();

        /** Returns when this run, or else an earlier one, last finished without a failure. */
        Optional<Instant> lastSuccess();
    }

    /** How a job's latest run stands. */
    enum Status {
        /** It is under way, or has crashed and its lease has not lapsed yet. */
        RUNNING,

        /** Its task returned. */
        FINISHED,

        /** Its task threw. */
        FAILED,

        /** It left no record of its end: its process died, or it lost its lease or the store. */
        CRASHED,

        /** It did not finish, and {@link Admin#reopenJob} has let its tick run again. */
        REOPENED,

        /** It is over. A client of 0.1.0 ran it, which does not record how. */
        ENDED
    }

    /** What became of a call of a job, or of a {@link Once}. */
    enum Outcome {
        /** This call ran the task. */
        RAN,
        /**
         * This tick has had its run, whether or not that succeeded, or a later tick has started. A {@link Once} has
         * succeeded.
         */
        ALREADY_DONE,
        /**
         * A run is under way, for this tick or an earlier one. A run that has crashed counts until its lease lapses,
         * and so does whoever holds the name as a plain lock.
         */
        RUNNING_ELSEWHERE
    }
}
