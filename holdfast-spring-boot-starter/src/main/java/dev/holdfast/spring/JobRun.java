package dev.holdfast.spring;

import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The run of a job for one tick, as a lease: closing the lease ends the run. */
record JobRun(Job job, Instant tick) implements Want {
    private static final Logger log = LoggerFactory.getLogger(RunOnce.class);

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration wait) {
        CompletableFuture<Lease> granted = new CompletableFuture<>();
        CompletableFuture<Void> finished = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        var unused = job.runAsync(tick, wait, lease -> {
                    Lease run = new JointLease(List.of(lease), () -> {
                        finished.complete(null);
                        return released;
                    });
                    return granted.complete(run) ? finished : CompletableFuture.completedFuture(null);
                })
                .whenComplete((outcome, failure) -> {
                    if (failure != null) {
                        granted.completeExceptionally(Failures.unwrap(failure));
                        released.completeExceptionally(Failures.unwrap(failure));
                    } else if (outcome == Job.Outcome.RAN) {
                        released.complete(null);
                    } else {
                        String news = "Job " + Text.quote(job.name()) + " is skipped for " + tick + ": " + outcome;
                        log.debug("{}", news);
                        granted.completeExceptionally(new LockTimeoutException(news, job.name(), null));
                    }
                });
        return granted;
    }
}
