package dev.holdfast.spring.internal.lease;

import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Remembers the last failed run of one bean's job. The store has that tick as done, so without this a retry would be
 * skipped, and its caller would take that for success.
 */
public final class JobAttempts {
    private static final String CALL_ID = JobAttempts.class.getName();
    /** Other instances hold the job's lock for a moment, to read its record. */
    private static final Duration RETRY_WAIT = Duration.ofSeconds(5);

    private final boolean reactive;
    private @Nullable Failure last;

    /** The scheduler calls a reactive method once, and subscribes for each tick. So there a new tick is no retry. */
    public JobAttempts(boolean reactive) {
        this.reactive = reactive;
    }

    /** Returns what this attempt of a call must take: its tick, or only the job's lock if it has had that tick. */
    public synchronized LeaseRequest next(
            ProxyMethodInvocation invocation, LeaseRequest.Lock lock, Supplier<Instant> due, Duration memory) {
        Object call = idOf(invocation);
        Failure known = last != null && last.job.equals(lock.name()) ? last : null;
        Instant tick = known != null && known.call.equals(call) && !reactive ? known.tick : due.get();
        Failure earlier = known != null && known.tick.equals(tick) ? known : null;
        boolean isRetry = earlier != null && earlier.started && earlier.call.equals(call);
        if (isRetry) {
            last = null;
        }
        return new Attempt(call, new JobRequest(lock, tick, memory), earlier, isRetry);
    }

    /** Advice that repeats a call clones its invocation, and the clones share their attributes. */
    private static Object idOf(ProxyMethodInvocation invocation) {
        Object id = Objects.requireNonNullElseGet(invocation.getUserAttribute(CALL_ID), Object::new);
        invocation.setUserAttribute(CALL_ID, id);
        return id;
    }

    /** Without {@code started}, the store failed first, and the tick may or may not be used up. */
    private record Failure(Object call, String job, Instant tick, boolean started, Throwable cause) {}

    private final class Attempt implements LeaseRequest {
        private final Object call;
        private final JobRequest run;
        private final @Nullable Failure earlier;
        private final boolean isRetry;

        Attempt(Object call, JobRequest run, @Nullable Failure earlier, boolean isRetry) {
            this.call = call;
            this.run = run;
            this.earlier = earlier;
            this.isRetry = isRetry;
        }

        @Override
        public Lock lock() {
            return run.lock;
        }

        @Override
        public Lease acquire(Duration wait) throws InterruptedException {
            return isRetry ? lock().acquire(RETRY_WAIT) : run.acquire();
        }

        @Override
        public CompletableFuture<Lease> acquireAsync(Duration wait) {
            return isRetry ? lock().acquireAsync(RETRY_WAIT) : run.acquireAsync();
        }

        /** A second proxy or a decorator brings a run back to the advice. It is still the same run. */
        @Override
        public boolean mayReenter(LeaseRequest held, boolean ofEnclosingCall) {
            return isRetry || (ofEnclosingCall && held instanceof Attempt);
        }

        @Override
        public @Nullable Throwable unlessSkipped(Throwable busy) {
            if (!(busy instanceof LockTimeoutException)) {
                return busy;
            }
            if (earlier == null || isRetry) {
                return isRetry ? busy : null;
            }
            return new IllegalStateException(
                    "Job " + Text.quote(earlier.job) + " has failed for " + earlier.tick + ", and that tick is used up."
                            + " To try a run again, put the retry on the method, as with @Retryable, or inside it.",
                    earlier.cause);
        }

        @Override
        public void ended(boolean granted, @Nullable Throwable failure) {
            run.taskEnded(granted && failure == null);
            if (isRetry && failure == null) {
                run.recordLateSuccess();
            }
            boolean started = granted || isRetry;
            synchronized (JobAttempts.this) {
                if (failure != null && (started || failure instanceof StoreUnavailableException)) {
                    last = new Failure(call, lock().name(), run.tick, started, failure);
                } else if (started && Objects.equals(last, earlier)) {
                    last = null;
                }
            }
        }
    }
}
