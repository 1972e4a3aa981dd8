package dev.holdfast.contract.support;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Waits for conditions. A wait that fails is an {@link AssertionError}. */
public final class Waits {
    /** For what has no promised bound. Only a failing test waits this long. */
    public static final Duration WAIT_LIMIT = ofSeconds(20);
    /** The most that a lost wake-up, a dead waiter or an abandoned request may cost. */
    public static final Duration PROMPTLY = ofSeconds(2);

    private static final Duration POLL = ofMillis(10);

    private Waits() {}

    /** Waits until the assertion passes. */
    public static void eventually(ThrowingRunnable assertion) {
        within(WAIT_LIMIT, assertion);
    }

    /** Waits until the assertion passes, for no longer than {@code limit}. */
    public static void within(Duration limit, ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL)
                .atMost(limit)
                .untilAsserted(assertion);
    }

    /** Repeats the assertion until {@code span} has passed. Unlike Awaitility's {@code during}, it forgives no lapse. */
    public static void throughout(Duration span, Runnable assertion) {
        Stopwatch watch = new Stopwatch();
        while (watch.elapsed().compareTo(span) < 0) {
            assertion.run();
            LockSupport.parkNanos(POLL.toNanos());
        }
        assertion.run();
    }

    /** Returns the result of a future that must succeed. */
    public static <T extends @Nullable Object> T resultOf(Future<T> future) {
        return resultWithin(WAIT_LIMIT, future);
    }

    /** Returns the result of a future that must succeed within {@code limit}. */
    public static <T extends @Nullable Object> T resultWithin(Duration limit, Future<T> future) {
        try {
            return get(limit, future);
        } catch (ExecutionException e) {
            throw new AssertionError("It failed: " + e.getCause(), e.getCause());
        }
    }

    /** Returns the error of a future that must fail. */
    public static Throwable failureOf(Future<?> future) {
        try {
            throw new AssertionError("It should have failed, but returned " + get(WAIT_LIMIT, future));
        } catch (ExecutionException e) {
            return requireNonNull(e.getCause());
        }
    }

    /** Starts to wait for a busy mutex, and returns once the request has its place in the queue. */
    public static CompletableFuture<Lease> queueUp(Mutex mutex) {
        CompletableFuture<Lease> request = mutex.acquireAsync();
        awaitPlace(mutex);
        return request;
    }

    /** Returns once the store knows of this client's waiters: a refusal rides on the request that keeps their place. */
    public static void awaitPlace(Mutex mutex) {
        assertThat(mutex.tryAcquire()).isEmpty();
    }

    private static <T extends @Nullable Object> T get(Duration limit, Future<T> future) throws ExecutionException {
        try {
            return future.get(limit.toNanos(), NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("It did not end within " + limit.toMillis() + " ms", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("The test was interrupted", e);
        }
    }
}
