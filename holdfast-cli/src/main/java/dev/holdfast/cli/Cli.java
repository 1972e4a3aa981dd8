package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.cli.view.Output;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The top command, and what its subcommands share. */
@Command(
        name = "holdfast",
        description = "Runs commands under distributed locks, and shows who holds and awaits them.",
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        footer = """

                Examples:
                  export HOLDFAST_URI=redis://localhost:6379
                  holdfast run backup --wait 0 -- ./backup.sh
                  holdfast list 'order:*'
                  holdfast inspect order:42
                  holdfast --speed-up     once, through the launcher: makes every start quicker

                Exit codes: 64 bad usage, 69 store unreachable, 75 busy, 78 refused by the
                store, 79 lease lost. See 'holdfast COMMAND --help' for more.""")
final class Cli {
    final Invocation invocation;
    final Output out;
    final ErrorReporter errors;

    @Option(
            names = "--uri",
            paramLabel = "URI",
            scope = ScopeType.INHERIT,
            description = "The store, such as redis://host:6379. Default: HOLDFAST_URI, which is the better place for"
                    + " a password, as ps shows arguments.")
    private @Nullable String uri;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    Cli(Invocation invocation, Output out, PrintWriter err) {
        this.invocation = invocation;
        this.out = out;
        this.errors = new ErrorReporter(err, invocation.words());
    }

    int execute() {
        StringWriter helpText = new StringWriter();
        CommandLine parser = new CommandLine(this)
                .addSubcommand(new RunCommand(this))
                .addSubcommand(new ListCommand(this))
                .addSubcommand(new InspectCommand(this))
                .addSubcommand(new TopCommand(this))
                .addSubcommand(new HistoryCommand(this))
                .addSubcommand(new JobsCommand(this))
                .addSubcommand(new DeadlocksCommand(this))
                .addSubcommand(new RevokeCommand(this))
                .addSubcommand(new ForceReleaseCommand(this))
                .addSubcommand(new DoctorCommand(this))
                .addSubcommand(new Completion())
                .registerConverter(Duration.class, DurationParser::parse)
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(helpText))
                .setParameterExceptionHandler((failure, words) -> errors.report(failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> errors.report(failure));
        parser.getCommandSpec()
                .version("holdfast "
                        + Objects.toString(Cli.class.getPackage().getImplementationVersion(), "(unpackaged)"));
        try {
            int code = parser.execute(invocation.words().toArray(String[]::new));
            if (code != ExitCode.BROKEN_PIPE && code != ExitCode.OUTPUT_FAILED) {
                out.print(helpText.toString());
                out.flush();
            }
            return code;
        } catch (RuntimeException | VirtualMachineError e) {
            return errors.report(e);
        }
    }

    Holdfast.Builder client() {
        String store = uri == null ? invocation.uri() : uri;
        if (store.isBlank()) {
            throw new IllegalArgumentException(
                    "No store was given. Set HOLDFAST_URI, or pass --uri, such as redis://localhost:6379.");
        }
        return Holdfast.builder().uri(store).clientName("holdfast-cli");
    }

    @Command(
            name = "completion",
            header = "Print the completion script for bash and zsh.",
            footer = "%nExample:%n  source <(holdfast completion)")
    static final class Completion implements Runnable {
        @CommandLine.Spec
        CommandLine.Model.@Nullable CommandSpec self;

        @Override
        public void run() {
            CommandLine top = Objects.requireNonNull(self).root().commandLine();
            top.getOut().print(AutoComplete.bash("holdfast", top));
        }
    }
}
