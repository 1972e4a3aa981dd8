package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.Screen;
import dev.holdfast.cli.view.TerminalText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "top", header = "Watch the longest holds and queues, and the most waiting.", footer = """

                Examples:
                  holdfast top 'order:*'
                  holdfast top --json --count 60 --interval 1m > an-hour.jsonl""")
final class TopCommand extends AdminCommand {
    /** The lines of a frame that are not locks, and the one that the cursor is on. */
    private static final int OTHER_LINES = 11;

    @Parameters(arity = "0..1", paramLabel = "PATTERN", description = LockPages.PATTERN_HELP)
    String pattern = "*";

    @Option(names = "--interval", paramLabel = "TIME", description = "The pause between views. Default: 2s.")
    Duration interval = Duration.ofSeconds(2);

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            description = "Stop after this many views. Default: at Ctrl-C on a terminal, and otherwise after one.")
    @Nullable
    Long count;

    @Option(names = "--limit", paramLabel = "N", description = "The rows of each table. Default: what fits, or 10.")
    @Nullable
    Integer limit;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "The period of the most waiting, which is shown if clients record a history. Default: 5m.")
    Duration since = Duration.ofMinutes(5);

    TopCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        requirePositive("--count", count == null ? 1 : count);
        requirePositive("--limit", limit == null ? 1 : limit);
        if (interval.toMillis() < 100) {
            throw new IllegalArgumentException("--interval is too short. Give 100ms or more.");
        }
    }

    @Override
    int run(Admin admin) throws InterruptedException {
        boolean live = !json && Screen.isPresent();
        long views = count != null ? count : live ? Long.MAX_VALUE : 1;
        for (long view = 1; ; view++) {
            long start = System.nanoTime();
            if (live) {
                draw(admin, Screen.measure());
            } else {
                print(admin, view == 1);
            }
            out.flush();
            if (view == views) {
                return ExitCode.OK;
            }
            // Each view searches the whole store, so a large one is left alone for at least half the time.
            TimeUnit.MILLISECONDS.sleep(Math.max(interval.toMillis(), (System.nanoTime() - start) / 1_000_000));
        }
    }

    private void draw(Admin admin, Screen screen) {
        int rows = limit != null ? limit : Math.max(1, (screen.rows() - OTHER_LINES) / 3);
        try {
            out.print(screen.frame(LockRanking.of(admin, pattern, since, rows).lines(Instant.now())));
        } catch (StoreUnavailableException e) {
            out.print(screen.frame(List.of("Trying again.", TerminalText.line(String.valueOf(e.getMessage())))));
        }
    }

    private void print(Admin admin, boolean first) {
        LockRanking ranking = LockRanking.of(admin, pattern, since, limit == null ? 10 : limit);
        if (json) {
            out.line(ranking.json(Instant.now()).toString());
        } else {
            out.print(first ? "" : "\n");
            ranking.lines(Instant.now()).forEach(out::line);
        }
    }
}
