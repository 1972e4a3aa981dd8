package dev.holdfast.engine.recipes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.Job;
import dev.holdfast.Job.Status;
import dev.holdfast.engine.acquire.Acquirer;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.spi.Holder;
import dev.holdfast.spi.Mark;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** Shows and mends the records of jobs, outside their runs. */
public final class JobRecords {
    /** Every job's mark is at least this, unless its tick is the very first. */
    public static final long LEAST_MARK = RunRecord.ONCE + 1;

    /** The calls of the job wait for such a holder, and do not take it for a run. */
    private static final String NO_RUN = JobStartCall.OWNER_PREFIX + 0;

    private JobRecords() {}

    public static CompletableFuture<Optional<Job.LastRun>> lastRun(ClientContext context, String name) {
        return context.store.mark(name).thenCompose(found -> {
            Mark mark = found.filter(some -> some.value() >= LEAST_MARK).orElse(null);
            if (mark == null || RunRecord.of(mark).isOver()) {
                return completedFuture(Optional.ofNullable(mark).map(over -> describe(name, over, false)));
            }
            // Read again, because the run may end just before its holder is looked for.
            return context.store
                    .holder(name)
                    .thenCompose(holder -> context.store
                            .mark(name)
                            .thenApply(again -> again.map(now -> describe(
                                    name,
                                    now,
                                    now.value() != mark.value()
                                            || isRunner(holder.map(Holder::entry), RunRecord.of(now))))));
        });
    }

    public static boolean reopen(Acquirer job) {
        return new MarkChangeCall(job, NO_RUN, JobRecords::reopened).run();
    }

    public static boolean forget(Acquirer job) {
        return new MarkChangeCall(job, NO_RUN, mark -> Optional.of(Mark.NONE)).run();
    }

    static void recordLateSuccess(Acquirer job, long tick) {
        long now = System.currentTimeMillis();
        JobRun.report(job.context(), job.name(), now);
        new MarkChangeCall(
                        job,
                        NO_RUN,
                        mark -> RunNote.of(mark)
                                .filter(note -> note.tick() == tick
                                        && RunRecord.of(mark).tick() == tick)
                                .map(note -> new Mark(
                                        RunRecord.over(tick).mark(),
                                        note.ended(Status.FINISHED, now).encode(),
                                        mark.keepMillis())))
                .async(new CompletableFuture<>(), changed -> {});
    }

    private static Optional<Mark> reopened(Mark mark) {
        long tick = RunRecord.of(mark).tick();
        RunNote note = RunNote.of(mark)
                .filter(latest -> latest.tick() >= tick)
                .orElse(RunNote.unknown(tick, RunNote.lastSuccessIn(Optional.of(mark))));
        return mark.value() < LEAST_MARK || note.status() == Status.FINISHED
                ? Optional.empty()
                : Optional.of(new Mark(
                        RunRecord.over(note.tick() - 1).mark(), note.reopened().encode(), mark.keepMillis()));
    }

    private static boolean isRunner(Optional<Holder.Entry> holder, RunRecord record) {
        return holder.filter(entry -> (JobStartCall.OWNER_PREFIX + record.tick())
                                .equals(entry.claimant().ownerId())
                        && record.equals(RunRecord.started(record.tick(), entry.token())))
                .isPresent();
    }

    private static Job.LastRun describe(String name, Mark mark, boolean runnerHolds) {
        RunRecord record = RunRecord.of(mark);
        Optional<RunNote> latest = RunNote.of(mark);
        long tick = Math.max(record.tick(), latest.map(RunNote::tick).orElse(0L));
        // Once a reopened tick has run again, a note that still says so is not of that run.
        Optional<RunNote> own = latest.filter(note -> note.tick() == tick
                && note.started() > 0
                && (note.status() != Status.REOPENED || tick > record.tick()));
        Status noted = own.map(RunNote::status).orElse(Status.ENDED);
        Status status;
        if (!record.isOver()) {
            status = runnerHolds ? Status.RUNNING : Status.CRASHED;
        } else if (tick > record.tick()) {
            status = Status.REOPENED;
        } else {
            status = noted == Status.RUNNING ? Status.CRASHED : noted;
        }
        return new Described(
                name,
                Instant.ofEpochMilli(tick),
                status,
                own.map(note -> note.runner().clientName()),
                own.map(note -> note.runner().host()),
                own.stream().mapToLong(note -> note.runner().pid()).findAny(),
                own.map(note -> Instant.ofEpochMilli(note.started())),
                own.filter(note -> note.status() == Status.FINISHED || note.status() == Status.FAILED)
                        .map(note -> Duration.ofMillis(note.took())),
                latest.map(RunNote::lastSuccess).filter(time -> time > 0).map(Instant::ofEpochMilli));
    }

    private record Described(
            String name,
            Instant tick,
            Status status,
            Optional<String> clientName,
            Optional<String> host,
            OptionalLong pid,
            Optional<Instant> started,
            Optional<Duration> duration,
            Optional<Instant> lastSuccess)
            implements Job.LastRun {}
}
