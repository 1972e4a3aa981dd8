package dev.holdfast.cli;

import dev.holdfast.Admin;
import dev.holdfast.cli.view.ExitCode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        customSynopsis = "holdfast revoke NAME LEASE [OPTIONS]",
        header = "End a lease. Its holder is told, and the next waiter is granted.",
        footer = """

                Example:
                  holdfast inspect order:42          gives the lease id
                  holdfast revoke order:42 LEASE --reason 'stuck since 02:10'

                Exits with 1 if nothing was revoked. See also force-release.""")
final class RevokeCommand extends RevokingCommand {
    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "LEASE",
            description = "The id of the lease. No other holder is hit.")
    String leaseId = "";

    RevokeCommand(Cli cli) {
        super(cli);
    }

    @Override
    void checkUsage() {
        if (leaseId.isEmpty()) {
            throw new IllegalArgumentException("Give the lease id, which 'holdfast inspect' prints."
                    + " To hit whoever holds the lock now, use 'holdfast force-release'.");
        }
    }

    @Override
    int run(Admin admin) {
        try {
            return report(admin.revoke(name, leaseId, reason) ? 1 : 0, leaseId);
        } catch (IllegalStateException undecided) {
            cli.errors.say(undecided.getMessage() + " Use 'holdfast force-release'.");
            return ExitCode.NO;
        }
    }
}
