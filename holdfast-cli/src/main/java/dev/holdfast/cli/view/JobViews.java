package dev.holdfast.cli.view;

import dev.holdfast.Job;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The latest runs of jobs, as a table and as JSON. */
public final class JobViews {
    private JobViews() {}

    public static Table table(List<Job.LastRun> jobs) {
        Table table = new Table("NAME", "TICK", "STATUS", "STARTED", "TOOK", "CLIENT", "HOST", "PID", "LAST SUCCESS");
        for (Job.LastRun run : jobs) {
            table.add(
                    TerminalText.text(run.name()),
                    run.tick().toString(),
                    word(run.status()),
                    moment(run.started()),
                    run.duration().map(TerminalText::time).orElse(TerminalText.NONE),
                    LockTables.text(run.clientName()),
                    LockTables.text(run.host()),
                    LockTables.number(run.pid()),
                    moment(run.lastSuccess()));
        }
        return table;
    }

    public static Json json(Job.LastRun run) {
        return new Json()
                .put("name", run.name())
                .put("tick", run.tick())
                .put("status", word(run.status()))
                .put("started", run.started().orElse(null))
                .put("durationMillis", run.duration().map(Duration::toMillis).orElse(null))
                .put("clientName", run.clientName().orElse(null))
                .put("host", run.host().orElse(null))
                .put("pid", run.pid().isPresent() ? run.pid().getAsLong() : null)
                .put("lastSuccess", run.lastSuccess().orElse(null));
    }

    private static String word(Job.Status status) {
        return status.name().toLowerCase(Locale.ROOT);
    }

    private static String moment(Optional<Instant> time) {
        return time.map(known -> known.truncatedTo(ChronoUnit.SECONDS).toString())
                .orElse(TerminalText.NONE);
    }
}
