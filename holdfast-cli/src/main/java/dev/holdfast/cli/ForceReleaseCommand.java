package dev.holdfast.cli;

import dev.holdfast.Admin;
import picocli.CommandLine.Command;

@Command(name = "force-release", header = "End the leases of whoever holds a lock now.", footer = """

                Example:
                  holdfast force-release order:42 --reason 'host is gone'

                Exits with 1 if nothing was revoked. Unlike revoke, it may hit a holder that
                came after you looked.""")
final class ForceReleaseCommand extends RevokingCommand {

    ForceReleaseCommand(Cli cli) {
        super(cli);
    }

    @Override
    int run(Admin admin) {
        return report(admin.forceRelease(name, reason), null);
    }
}
