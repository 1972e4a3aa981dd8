package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Outcome;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LeaseLostException;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.Loss;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.acquire.MultiStepCall;
import dev.holdfast.engine.lease.CompoundLease;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Holder;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Scheduler;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call's attempt to become the runner of a tick: take the lock, read the record, and raise it.
 *
 * <p>A busy lock does not prove a run, because its holder may be about to find that it came too late. Giving way to
 * such a holder would leave a newer tick unrun. So each call names its tick as its owner id, the record names its
 * runner, and a call that is refused asks again until the two agree.
 */
final class JobStartCall extends MultiStepCall<JobStartCall.Result> {
    private static final Logger log = LoggerFactory.getLogger(JobStartCall.class);

    private static final String OWNER_PREFIX = "job tick ";
    private static final String RECORD = "record the run under";

    private final long tick;
    private final long memoryMillis;
    private final boolean timed;
    private final @Nullable Thread owner;

    private int refusals;
    /** How long the quickest reading of the record took, since a slower one may include a pause of this process. */
    private long roundTrip = Long.MAX_VALUE;

    /** With no {@code wait}, the call waits for no run, but has no time limit either. */
    JobStartCall(Acquirer job, long tick, long memoryMillis, @Nullable Duration wait, @Nullable Thread caller) {
        super(job.on(job.settings().ownedBy(OWNER_PREFIX + tick)), wait == null ? 0 : Limits.waitNanos(wait));
        this.tick = tick;
        this.memoryMillis = memoryMillis;
        timed = wait != null;
        owner = job.settings().interruptOnLoss() ? caller : null;
    }

    @Override
    protected void begin() {
        if (timed) {
            startWaitTimer();
        }
        // Most calls come after the run, and end here without touching the lock.
        unlessSettled(record -> take(timeLeft()));
    }

    private void take(long waitNanos) {
        ask(
                first,
                waitNanos,
                lease -> {
                    ifTimeRunsOut(null);
                    unlessSettled(record -> startOrSkip(lease, record));
                },
                holder -> unlessSettled(record -> refused(holder, record)));
    }

    private void unlessSettled(Consumer<RunRecord> next) {
        String name = first.name();
        long asked = scheduler().now();
        then(context.queries.start("inspect", name, StoreQueries.LIMIT, attempt -> context.store.mark(name)), mark -> {
            roundTrip = Math.min(roundTrip, scheduler().now() - asked);
            RunRecord record = RunRecord.of(mark);
            if (record.settles(tick)) {
                end(Outcome.ALREADY_DONE);
            } else {
                next.accept(record);
            }
        });
    }

    private void startOrSkip(HeldLease lease, RunRecord last) {
        if (!last.isOver()) {
            context.callbacks.log(() -> log.warn(
                    "The run of job {} for {} left no record of its end. It may have crashed, and is not repeated.",
                    Text.quote(first.name()),
                    Instant.ofEpochMilli(last.tick())));
        }
        if (last.tick() == tick) {
            ifTimeRunsOut(() -> succeedWithoutRun(Outcome.ALREADY_DONE));
            then(recordEnd(lease), written -> end(Outcome.ALREADY_DONE));
        } else if (hasTimeFor(roundTrip)) {
            recordStart(lease);
        } else {
            // The record would be confirmed too late for this call, and would keep others from running the tick.
            fail(Errors.storeFailure("take", first.name(), null));
        }
    }

    private void recordStart(HeldLease lease) {
        commit();
        ifTimeRunsOut(() -> fail(inDoubt(Errors.storeFailure(RECORD, first.name(), null))));
        CompletableFuture<Boolean> started = write(lease, RunRecord.started(tick, lease.token()), StoreQueries.LIMIT)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(inDoubt(Futures.unwrap(failure))));
        then(started, written -> {
            if (written) {
                succeed(new Result(
                        Outcome.RAN, CompoundLease.of(held, Scheduler.NEVER, owner, () -> recordEnd(lease))));
            } else {
                lease.lose(LeaseLoss.Reason.GONE_FROM_STORE);
                fail(new LeaseLostException(new Loss(lease.name(), lease.token(), LeaseLoss.Reason.GONE_FROM_STORE)));
            }
        });
    }

    private Throwable inDoubt(Throwable failure) {
        return failure instanceof StoreUnavailableException
                ? new StoreUnavailableException(
                        failure.getMessage() + ". The task has not run, but the tick " + Instant.ofEpochMilli(tick)
                                + " may be used up.",
                        failure.getCause())
                : failure;
    }

    private void refused(@Nullable Holder holder, RunRecord record) {
        Role role = roleOf(holder, record);
        boolean waitedEnough = scheduler().now() - context.clock.jobStartWait() >= until;
        if (role == Role.RUNNING || (role == Role.STARTING && waitedEnough)) {
            end(Outcome.RUNNING_ELSEWHERE);
            return;
        }
        ifTimeRunsOut(
                role == Role.STARTING
                        ? () -> succeedWithoutRun(Outcome.RUNNING_ELSEWHERE)
                        : () -> fail(Errors.timeout(first.name(), wait, holder)));
        take(StoreQueries.backOff(refusals++));
    }

    /** The record was read after the holder was seen. */
    private static Role roleOf(@Nullable Holder holder, RunRecord record) {
        if (holder == null) {
            return Role.LEAVING;
        }
        Holder.Entry entry = holder.entry();
        if (entry == null) {
            return record.isOver() ? Role.STARTING : Role.RUNNING;
        }
        String ownerId = entry.claimant().ownerId();
        if (ownerId == null || !ownerId.matches(OWNER_PREFIX + "[0-9]{1,13}")) {
            return Role.RUNNING;
        }
        long itsTick = Long.parseLong(ownerId.substring(OWNER_PREFIX.length()));
        if (itsTick > record.tick()) {
            return Role.STARTING;
        }
        return record.equals(RunRecord.started(itsTick, entry.token())) ? Role.RUNNING : Role.LEAVING;
    }

    /** A failure costs only a warning from the next call: the tick is used up either way. */
    private CompletableFuture<Boolean> recordEnd(HeldLease lease) {
        return write(lease, RunRecord.over(tick), ClientContext.ANSWER_WAIT).exceptionally(failure -> false);
    }

    private CompletableFuture<Boolean> write(HeldLease lease, RunRecord record, long limit) {
        String grantId = lease.grant.id();
        return context.queries.start(
                RECORD,
                lease.name(),
                limit,
                attempt -> context.store.raiseMark(lease.name(), grantId, record.mark(), memoryMillis));
    }

    private void end(Outcome outcome) {
        letGoAndThen(() -> succeedWithoutRun(outcome));
    }

    private void succeedWithoutRun(Outcome outcome) {
        var unused = letGo();
        succeed(new Result(outcome, null));
    }

    /** How a call ended. With a lease, the tick is recorded and the task is owed its run. */
    record Result(Outcome outcome, @Nullable CompoundLease lease) {}

    /** What the holder of a job's lock is doing. */
    private enum Role {
        /** It has a tick that has not been started, or has run for so long that its record has expired. */
        STARTING,
        RUNNING,
        /** It has finished, or has nothing to run. */
        LEAVING
    }
}
