package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.LockState;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.LockJson;
import dev.holdfast.cli.view.LockTables;
import dev.holdfast.cli.view.TerminalText;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", aliases = "show", header = "Show who holds a lock, and who waits for it.", footer = """

                Examples:
                  holdfast inspect order:42
                  holdfast inspect order:42 --json | jq -r '.holders[].leaseId'""")
final class InspectCommand extends AdminCommand {
    @Parameters(paramLabel = "NAME", description = "The name of the lock.")
    String name = "";

    InspectCommand(Cli cli) {
        super(cli);
    }

    @Override
    int run(Admin admin) {
        LockState lock = admin.inspect(name);
        if (json) {
            out.line(LockJson.of(lock).toString());
            return ExitCode.OK;
        }
        Instant now = Instant.now();
        out.line(TerminalText.text(name) + "  " + LockTables.mode(lock));
        if (!lock.holders().isEmpty()) {
            out.line("\nHolders");
            LockTables.holders(lock, now).print(out::line);
        }
        if (!lock.waiters().isEmpty()) {
            out.line("\nWaiters");
            LockTables.waiters(lock, now).print(out::line);
        }
        return ExitCode.OK;
    }
}
