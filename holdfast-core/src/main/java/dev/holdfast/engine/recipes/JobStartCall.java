package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Outcome;
import dev.holdfast.Job.Status;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.lease.HeldLease;
import dev.holdfast.engine.support.Errors;
import dev.holdfast.engine.support.StoreQueries;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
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
final class JobStartCall extends StartCall {
    private static final Logger log = LoggerFactory.getLogger(JobStartCall.class);

    static final String OWNER_PREFIX = "job tick ";

    private final long tick;
    private final long memoryMillis;

    private Optional<Mark> lastRead = Optional.empty();
    private int refusals;
    /** How long the quickest reading of the record took, since a slower one may include a pause of this process. */
    private long roundTrip = Long.MAX_VALUE;

    JobStartCall(Acquirer job, long tick, long memoryMillis, @Nullable Duration wait, @Nullable Thread caller) {
        super(job.on(job.settings().ownedBy(OWNER_PREFIX + tick)), wait, caller);
        this.tick = tick;
        this.memoryMillis = memoryMillis;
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
        long asked = scheduler().now();
        withMark(mark -> {
            roundTrip = Math.min(roundTrip, scheduler().now() - asked);
            lastRead = mark;
            JobRun.report(context, first.name(), RunNote.lastSuccessIn(mark));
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
            // The note still says that it is running, which now stands for a crash.
            Mark over = new Mark(
                    RunRecord.over(tick).mark(), lastRead.map(Mark::note).orElse(""), memoryMillis);
            then(JobRun.recordEnd(context, lease, over), written -> end(Outcome.ALREADY_DONE));
        } else if (hasTimeFor(roundTrip)) {
            recordStart(lease);
        } else {
            // The record would be confirmed too late for this call, and would keep others from running the tick.
            fail(Errors.storeFailure("take", first.name(), null));
        }
    }

    private void recordStart(HeldLease lease) {
        commit();
        ifTimeRunsOut(() -> fail(inDoubt(Errors.storeFailure(Marks.WRITE, first.name(), null))));
        RunNote note = new RunNote(
                tick,
                Status.RUNNING,
                context.wallTimeOf(lease.since).toEpochMilli(),
                0,
                RunNote.lastSuccessIn(lastRead),
                lease.owner.claimant.origin());
        Mark mark = new Mark(RunRecord.started(tick, lease.token()).mark(), note.encode(), memoryMillis);
        CompletableFuture<Boolean> started = Marks.raise(context, lease, mark, StoreQueries.LIMIT)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(inDoubt(Futures.unwrap(failure))));
        then(started, written -> {
            if (written) {
                startRun(new JobRun(context, lease, owner, note, memoryMillis));
            } else {
                fail(Marks.gone(lease));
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

    /** What the holder of a job's lock is doing. */
    private enum Role {
        /** It has a tick that has not been started, or has run for so long that its record has expired. */
        STARTING,
        RUNNING,
        /** It has finished, or has nothing to run. */
        LEAVING
    }
}
