package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.Job;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.JobViews;
import dev.holdfast.cli.view.Json;
import dev.holdfast.util.Text;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "jobs", header = "List the jobs, each with its latest run, or mend the record of one.", footer = """
                Examples:
                  holdfast jobs 'nightly-*'
                  holdfast jobs --reopen nightly-export     after a failure or a crash
                  holdfast jobs --forget nightly-export     after a tick from a wrong clock
                With --reopen or --forget, exits with 1 if there was nothing to change, and
                with 75 if the job is running.""")
final class JobsCommand extends AdminCommand {
    private static final int LIMIT = 10_000;

    @Parameters(arity = "0..1", paramLabel = "PATTERN", description = LockPages.PATTERN_HELP)
    @Nullable
    String pattern;

    @Option(
            names = "--reopen",
            paramLabel = "NAME",
            description = "Let this job's latest tick run again, unless it finished. It starts nothing.")
    @Nullable
    String reopen;

    @Option(
            names = "--forget",
            paramLabel = "NAME",
            description = "Remove this job's record, so that any tick can run.")
    @Nullable
    String forget;

    JobsCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        if (Stream.of(pattern, reopen, forget).filter(Objects::nonNull).count() > 1) {
            throw new IllegalArgumentException("Give only one of PATTERN, --reopen and --forget.");
        }
    }

    @Override
    int run(Admin admin) {
        if (reopen != null) {
            return report(
                    reopen,
                    admin.reopenJob(reopen),
                    "The next call for its latest tick will run it.",
                    "Its latest run finished, or it has none.");
        }
        if (forget != null) {
            return report(forget, admin.forgetJob(forget), "Its record is removed.", "It has no record.");
        }
        List<Job.LastRun> jobs = admin.jobs(Objects.requireNonNullElse(pattern, "*"), LIMIT);
        if (json) {
            out.line(Json.write(jobs.stream().map(JobViews::json).toList()));
        } else {
            JobViews.table(jobs).print(out::line);
        }
        if (jobs.size() == LIMIT) {
            cli.errors.say("There may be more than these " + LIMIT + " jobs. Give a pattern.");
        }
        return ExitCode.OK;
    }

    private int report(String name, boolean changed, String effect, String whyNot) {
        if (json) {
            out.line(new Json().put("name", name).put("changed", changed).toString());
        } else if (changed) {
            out.line("Changed job " + Text.quote(name) + ". " + effect);
        } else {
            cli.errors.say("Job " + Text.quote(name) + " was not changed. " + whyNot + " See 'holdfast jobs'.");
        }
        return changed ? ExitCode.OK : ExitCode.NO;
    }
}
