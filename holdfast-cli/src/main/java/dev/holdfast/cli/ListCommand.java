package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.Holdfast;
import dev.holdfast.LockState;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.LockJson;
import dev.holdfast.cli.view.LockTables;
import dev.holdfast.cli.view.Table;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "list", header = "List the locks that are held, each with its oldest holder.", footer = """

                Examples:
                  holdfast list 'order:*'
                  holdfast list --json | jq -r '.[] | select(.waiters != []) | .name'""")
final class ListCommand extends AdminCommand {
    private final Table table = LockTables.summary();
    private long printed;

    @Parameters(arity = "0..1", paramLabel = "PATTERN", description = LockPages.PATTERN_HELP)
    String pattern = "*";

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many locks.")
    long limit = Long.MAX_VALUE;

    ListCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        requirePositive("--limit", limit);
    }

    @Override
    int run(Holdfast holdfast) {
        int code = run(holdfast.admin());
        if (printed == 0) {
            new EmptyListHint(holdfast, pattern).text().ifPresent(cli.errors::say);
        }
        return code;
    }

    @Override
    int run(Admin admin) {
        LockPages.walk(admin, pattern, this::print);
        if (json) {
            out.line(printed == 0 ? "[]" : "\n]");
        } else {
            table.print(out::line);
        }
        return ExitCode.OK;
    }

    private boolean print(List<LockState> page) {
        Instant now = Instant.now();
        for (LockState lock : page.subList(0, (int) Math.min(page.size(), limit - printed))) {
            if (json) {
                out.print((printed == 0 ? "[\n" : ",\n") + LockJson.of(lock));
            } else {
                table.add(LockTables.summaryRow(lock, now));
            }
            printed++;
        }
        if (!json) {
            table.print(out::line);
        }
        out.flush();
        return printed < limit;
    }
}
