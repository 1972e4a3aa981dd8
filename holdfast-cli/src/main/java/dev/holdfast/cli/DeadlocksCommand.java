package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.Deadlock;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.Json;
import dev.holdfast.cli.view.LockJson;
import dev.holdfast.cli.view.LockTables;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "deadlocks", header = "Find threads that wait for each other's locks.", footer = """

                Example:
                  holdfast deadlocks --json > cycles.json || ./page-someone

                Exits with 1 if there is a deadlock.""")
final class DeadlocksCommand extends AdminCommand {

    DeadlocksCommand(Cli cli) {
        super(cli);
    }

    @Override
    int run(Admin admin) {
        List<Deadlock> found = admin.deadlocks();
        if (json) {
            out.line(Json.write(found.stream().map(LockJson::of).toList()));
        } else if (found.isEmpty()) {
            out.line("No deadlocks.");
        } else {
            for (int i = 0; i < found.size(); i++) {
                out.line("Deadlock " + (i + 1) + " of " + found.size());
                LockTables.cycle(found.get(i), Instant.now()).print(out::line);
                out.line("");
            }
            out.line("To break a cycle, revoke one of its leases: holdfast revoke HOLDS LEASE --reason deadlock");
        }
        return found.isEmpty() ? ExitCode.OK : ExitCode.NO;
    }
}
