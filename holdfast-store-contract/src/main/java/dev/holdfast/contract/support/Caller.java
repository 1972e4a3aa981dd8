package dev.holdfast.contract.support;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.failureOf;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A blocking call on a thread of its own. */
public final class Caller<T> {
    private static final AtomicInteger SERIALS = new AtomicInteger();

    private final CompletableFuture<T> outcome = new CompletableFuture<>();
    private final Thread thread;

    private Caller(Callable<T> call) {
        thread = new Thread(
                () -> {
                    try {
                        outcome.complete(call.call());
                    } catch (Throwable e) {
                        outcome.completeExceptionally(e);
                    }
                },
                "test-caller-" + SERIALS.incrementAndGet());
        thread.setDaemon(true);
    }

    /** Starts a call that has a result. */
    public static <T> Caller<T> call(Callable<T> call) {
        Caller<T> caller = new Caller<>(call);
        caller.thread.start();
        return caller;
    }

    /** Starts a call that has no result of its own. */
    public static Caller<Boolean> run(Action action) {
        return call(() -> {
            action.run();
            return true;
        });
    }

    /** Waits until the thread is parked and has consumed any interrupt. */
    public Caller<T> parked() {
        eventually(() -> {
            assertThat(thread.isInterrupted()).as("interrupt pending").isFalse();
            assertThat(thread.getState())
                    .as("the caller, with %s", outcome)
                    .isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING);
        });
        return this;
    }

    /** Interrupts the thread. */
    public void interrupt() {
        thread.interrupt();
    }

    /** Returns the outcome of the call, for a test that sets a limit of its own. */
    public CompletableFuture<T> outcome() {
        return outcome;
    }

    /** Waits for the call to return. */
    public T result() {
        return resultOf(outcome);
    }

    /** Waits for the call to throw. */
    public Throwable failure() {
        return failureOf(outcome);
    }

    /** A call with no result. */
    @FunctionalInterface
    public interface Action {
        /** Makes the call. */
        void run() throws Exception;
    }
}
