package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.cli.view.Json;
import dev.holdfast.spi.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "revoke", header = "End a lease. Its holder is told, and the next waiter is granted.", footer = """

                Examples:
                  holdfast show order:42          gives the lease id
                  holdfast revoke order:42 LEASE --reason 'stuck since 02:10'
                  holdfast revoke order:42 --force --reason 'host is gone'

                Exits with 1 if nothing was revoked.""")
final class RevokeCommand extends Report {
    @Parameters(index = "0", paramLabel = "NAME", description = "The name of the lock.")
    String name = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "LEASE",
            description = "The id of the lease. No other holder is hit.")
    @Nullable
    String leaseId;

    @Option(names = "--force", description = "In place of LEASE: end the leases of whoever holds the name now.")
    boolean force;

    @Option(names = "--reason", paramLabel = "TEXT", description = "What the holder is told. Default: your user name.")
    String reason = "holdfast revoke, run by " + System.getProperty("user.name");

    RevokeCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        if (force == (leaseId != null)) {
            throw new IllegalArgumentException(
                    "Give either the lease id, which 'holdfast show' prints, or --force to hit whoever holds the lock now.");
        }
    }

    @Override
    int run(Admin admin) {
        int ended;
        if (leaseId == null) {
            ended = admin.forceRelease(name, reason);
        } else {
            try {
                ended = admin.revoke(name, leaseId, reason) ? 1 : 0;
            } catch (IllegalStateException undecided) {
                cli.errors.say(undecided.getMessage() + " Use --force.");
                return Exit.NO;
            }
        }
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
                    + ". See 'holdfast show'.");
        }
        return ended > 0 ? Exit.OK : Exit.NO;
    }
}
