package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import dev.holdfast.HoldfastException;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.Json;
import dev.holdfast.cli.view.Table;
import dev.holdfast.cli.view.TerminalText;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", header = "Check that the store is fit for locks, and say what to fix.", footer = """

                Example:
                  holdfast doctor --lease-time 10s

                It takes one trial lock, and changes no setting. Exits with 1 if there is a
                problem, and with 0 if there are only warnings.""")
final class DoctorCommand implements Callable<Integer> {
    private final Cli cli;

    @Option(
            names = {"--lease-time", "--lease"},
            paramLabel = "TIME",
            description = "Your shortest lease, to judge latency by. Default: 30s.")
    Duration leaseTime = Duration.ofSeconds(30);

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    DoctorCommand(Cli cli) {
        this.cli = cli;
    }

    @Override
    public Integer call() {
        try (Holdfast holdfast = cli.client().leaseTime(leaseTime).build()) {
            List<Finding> findings = DoctorChecks.of(holdfast, leaseTime);
            print(findings);
            return findings.stream().anyMatch(finding -> finding.level() == Level.PROBLEM) ? ExitCode.NO : ExitCode.OK;
        } catch (HoldfastException e) {
            int code = ErrorReporter.codeOf(e);
            if (code == ExitCode.USAGE) {
                throw e;
            }
            String fix = code == ExitCode.UNREACHABLE
                    ? "Check the URI, the network, and that the store is running."
                    : "Correct the URI, or the store's accounts.";
            print(List.of(new Finding("connection", Level.PROBLEM, String.valueOf(e.getMessage()), fix)));
            return code;
        }
    }

    private void print(List<Finding> findings) {
        if (json) {
            cli.out.line(Json.write(findings.stream().map(DoctorCommand::asJson).toList()));
            return;
        }
        Table table = new Table("CHECK", "RESULT", "FINDING");
        for (Finding finding : findings) {
            table.add(finding.topic(), level(finding), TerminalText.line(finding.text()));
            if (!finding.fix().isEmpty()) {
                table.add("", "", "Fix: " + TerminalText.line(finding.fix()));
            }
        }
        table.print(cli.out::line);
    }

    private static Json asJson(Finding finding) {
        return new Json()
                .put("check", finding.topic())
                .put("result", level(finding))
                .put("finding", finding.text())
                .put("fix", finding.fix().isEmpty() ? null : finding.fix());
    }

    private static String level(Finding finding) {
        return finding.level().name().toLowerCase(Locale.ROOT);
    }
}
