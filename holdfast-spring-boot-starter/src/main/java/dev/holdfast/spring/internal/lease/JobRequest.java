package dev.holdfast.spring.internal.lease;

import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The run of a job for one tick, as a lease: closing the lease ends the run. It waits for no other run, and has no time
 * limit, under which a pause of this process could use the tick up.
 *
 * @param memory how long the store must remember the tick
 */
record JobRequest(LeaseRequest.Lock lock, Instant tick, Duration memory) {
    private static final Logger log = LoggerFactory.getLogger("dev.holdfast.spring.RunOnce");

    Lease acquire() throws InterruptedException {
        if (job() instanceof EngineAccess.ForJob job) {
            return job.start(tick).orElseThrow(this::skipped);
        }
        // The application has wrapped its jobs, and their interface has no blocking form that gives a lease.
        CompletableFuture<Lease> granted = acquireAsync();
        try {
            return granted.get();
        } catch (InterruptedException e) {
            if (granted.cancel(false)) {
                throw e;
            }
            Thread.currentThread().interrupt();
            return Failures.join(granted);
        } catch (ExecutionException e) {
            return Failures.join(granted);
        }
    }

    CompletableFuture<Lease> acquireAsync() {
        CompletableFuture<Lease> granted = new CompletableFuture<>();
        CompletableFuture<Void> finished = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Job.Outcome> run = job().runAsync(tick, lease -> {
            Lease ofRun = new MethodLease(List.of(lease), name -> name, () -> {
                finished.complete(null);
                return released;
            });
            return granted.complete(ofRun) ? finished : CompletableFuture.completedFuture(null);
        });
        var unusedWithdrawal = granted.whenComplete((lease, failure) -> {
            if (failure != null) {
                run.cancel(false);
            }
        });
        var unusedReport = run.whenComplete((outcome, failure) -> {
            if (failure != null) {
                granted.completeExceptionally(Futures.unwrap(failure));
                released.completeExceptionally(Futures.unwrap(failure));
            } else if (outcome == Job.Outcome.RAN) {
                released.complete(null);
            } else {
                granted.completeExceptionally(skipped());
            }
        });
        return granted;
    }

    private Job job() {
        return lock.holdfast().getJob(lock.name(), lock.options()).rememberingFor(memory);
    }

    private LockTimeoutException skipped() {
        String news =
                "Job " + Text.quote(lock.name()) + " is skipped for " + tick + ": it has run, or a run is under way";
        log.debug("{}", news);
        return new LockTimeoutException(news, lock.name(), null);
    }
}
