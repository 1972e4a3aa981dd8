package dev.holdfast.cli;

import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.Json;
import dev.holdfast.util.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A subcommand that ends leases. */
abstract class RevokingCommand extends AdminCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The name of the lock.")
    String name = "";

    @Option(names = "--reason", paramLabel = "TEXT", description = "What the holder is told. Default: your user name.")
    String reason = "holdfast command, run by " + System.getProperty("user.name");

    RevokingCommand(Cli cli) {
        super(cli);
    }

    /** Says how many leases were ended, and returns the exit code. */
    int report(int ended, @Nullable String leaseId) {
        if (json) {
            out.line(new Json()
                    .put("name", name)
                    .put("leaseId", leaseId)
                    .put("reason", reason)
                    .put("revoked", ended)
                    .toString());
        } else if (ended > 0) {
            out.line("Revoked " + ended + (ended == 1 ? " lease" : " leases") + " on " + Text.quote(name) + ": "
                    + Text.quote(reason));
        } else {
            cli.errors.say("Nothing was revoked: " + Text.quote(name) + " is not held by "
                    + (leaseId == null ? "any Holdfast client" : "the lease " + Text.quote(leaseId))
                    + ". See 'holdfast inspect'.");
        }
        return ended > 0 ? ExitCode.OK : ExitCode.NO;
    }
}
