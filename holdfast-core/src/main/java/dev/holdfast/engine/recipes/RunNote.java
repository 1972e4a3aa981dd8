package dev.holdfast.engine.recipes;

import dev.holdfast.Job.Status;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Mark;
import dev.holdfast.util.Fields;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the note of a job's mark says of a run: the {@link Fields} {@code 1}, tick, status, start, duration, last success,
 * client, host and pid. Times are milliseconds, and zero stands for no success. A client of 0.1.0 writes no note, so
 * one that is there may be of an earlier tick than the mark.
 */
record RunNote(long tick, Status status, long started, long took, long lastSuccess, Claimant.Origin runner) {
    private static final Pattern SYNTAX = Pattern.compile(
            "1\\|\\d{1,13}\\|(running|finished|failed|reopened)(\\|\\d{1,18}){3}(\\|[^|]*){2}\\|\\d{1,18}(\\|.*)?");

    static Optional<RunNote> of(Mark mark) {
        if (!SYNTAX.matcher(mark.note()).matches()) {
            return Optional.empty();
        }
        List<String> fields = Fields.split(mark.note());
        return Optional.of(new RunNote(
                Long.parseLong(fields.get(1)),
                Status.valueOf(fields.get(2).toUpperCase(Locale.ROOT)),
                Long.parseLong(fields.get(3)),
                Long.parseLong(fields.get(4)),
                Long.parseLong(fields.get(5)),
                new Claimant.Origin(fields.get(6), fields.get(7), Long.parseLong(fields.get(8)))));
    }

    /** Returns one for a run that left none. */
    static RunNote unknown(long tick, long lastSuccess) {
        return new RunNote(tick, Status.REOPENED, 0, 0, lastSuccess, new Claimant.Origin("", "", 0));
    }

    static long lastSuccessIn(Optional<Mark> mark) {
        return mark.flatMap(RunNote::of).map(RunNote::lastSuccess).orElse(0L);
    }

    RunNote ended(Status how, long now) {
        return new RunNote(
                tick, how, started, Math.max(0, now - started), how == Status.FINISHED ? now : lastSuccess, runner);
    }

    RunNote reopened() {
        return new RunNote(tick, Status.REOPENED, started, took, lastSuccess, runner);
    }

    String encode() {
        return Fields.join(List.of(
                "1",
                Long.toString(tick),
                status.name().toLowerCase(Locale.ROOT),
                Long.toString(started),
                Long.toString(took),
                Long.toString(lastSuccess),
                runner.clientName(),
                runner.host(),
                Long.toString(runner.pid())));
    }
}
