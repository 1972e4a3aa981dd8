package dev.holdfast.spring.internal.lease;

import dev.holdfast.Job;
import dev.holdfast.Job.Outcome;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.internal.EngineAccess.Start;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The run of a job for one tick. It waits for no other run, and has no time limit, under which a pause of this process
 * could use the tick up.
 */
final class JobRequest extends RunRequest {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.spring.RunOnce");

    final LeaseRequest.Lock lock;
    final Instant tick;
    private final Duration memory;

    /** {@code memory} is how long the store must remember the tick. */
    JobRequest(LeaseRequest.Lock lock, Instant tick, Duration memory) {
        this.lock = lock;
        this.tick = tick;
        this.memory = memory;
    }

    @Override
    @Nullable
    Start start() throws InterruptedException {
        return job() instanceof EngineAccess.ForJob job ? job.start(tick) : null;
    }

    @Override
    CompletableFuture<Outcome> runAsync(Function<Lease, CompletionStage<?>> task) {
        return job().runAsync(tick, task);
    }

    @Override
    RuntimeException refusal(Outcome outcome) {
        String news =
                "Job " + Text.quote(lock.name()) + " is skipped for " + tick + ": it has run, or a run is under way";
        log.debug("{}", news);
        return new LockTimeoutException(news, lock.name(), null);
    }

    void recordLateSuccess() {
        if (job() instanceof EngineAccess.ForJob job) {
            job.recordLateSuccess(tick);
        }
    }

    private Job job() {
        return lock.holdfast().getJob(lock.name(), lock.options()).rememberingFor(memory);
    }
}
