package dev.holdfast;

import dev.holdfast.Job.Outcome;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * A guard against duplicates, such as a double click, a repeated webhook or a redelivered message. The name is the key.
 * One call runs its task under the lock of that name, and the store remembers if it succeeds.
 *
 * <p>A task that throws, loses its lease or dies with its process is <b>not</b> remembered, so a retry runs. The record
 * is written after the task, and so a crash between the two lets the task run a second time.
 *
 * <p>The task's lease ends with the task. Closing it earlier throws {@link IllegalMonitorStateException}.
 */
public interface Once {
    /** Returns the key. */
    String name();

    /** Returns a view whose successes the store remembers for this long: 1 s to 365 days, and 24 hours by default. */
    Once rememberingFor(Duration time);

    /**
     * Runs the task on this thread, unless it has succeeded or is running. It does not wait for a run.
     *
     * @return {@link Outcome#RAN} once the store has recorded the success. {@link Outcome#RUNNING_ELSEWHERE} is no
     *     success, because that run may yet fail.
     * @throws E what the task threw, with any loss attached as suppressed
     * @throws LeaseLostException if the lease was lost before the success was recorded
     * @throws StoreUnavailableException if the store did not answer. The task has not run, unless the message says so.
     * @throws ConfigurationException if the store refuses this client's commands, or the name is that of a {@link Job}
     * @throws IllegalStateException if the client is closed
     */
    <E extends Exception> Outcome run(Leasable.Action<E> task) throws E;

    /**
     * Like {@link #run(Leasable.Action)}, but waits up to {@code wait} for a run that is under way, and runs the task if
     * that one fails. Within a second more it has started the task or ended.
     */
    <E extends Exception> Outcome run(Duration wait, Leasable.Action<E> task) throws E, InterruptedException;

    /**
     * Like {@link #run(Leasable.Action)}, without blocking. The task starts on a callback thread, and succeeds if its
     * stage completes normally. The future fails with whatever {@code run} would throw. Cancelling it withdraws a call
     * whose task has not started.
     */
    CompletableFuture<Outcome> runAsync(Function<? super Lease, ? extends CompletionStage<?>> task);

    /** Like {@link #runAsync(Function)}, with the wait and the time limit of the timed {@code run}. */
    CompletableFuture<Outcome> runAsync(Duration wait, Function<? super Lease, ? extends CompletionStage<?>> task);

    /**
     * Forgets a success, so that the next call runs. A run that is under way is not affected.
     *
     * @return whether a success was remembered
     * @throws LockTimeoutException if it is remembered, and something else holds the name for two seconds
     * @throws StoreUnavailableException if the store did not answer; it may have forgotten
     */
    boolean forget();
}
