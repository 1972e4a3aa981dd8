package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import dev.holdfast.Leasable;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.cli.run.PeriodicRun;
import dev.holdfast.cli.run.Periods;
import dev.holdfast.cli.run.Program;
import dev.holdfast.cli.run.RunFailure;
import dev.holdfast.cli.run.SignalForwarder;
import dev.holdfast.cli.run.StopTiming;
import dev.holdfast.cli.run.Supervisor;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        header = "Run a command while holding a lock.",
        customSynopsis = "holdfast run NAME [OPTIONS] -- COMMAND [ARGUMENT...]",
        description = "%nThe lease is renewed while the command runs, and HOLDFAST_TOKEN has its fencing token. If the"
                + " lease is lost or cannot be renewed, the command and its descendants get TERM and then KILL.%n",
        sortOptions = false,
        footer = """

                Examples:
                  holdfast run backup --wait 0 -- ./backup.sh
                  holdfast run export --every 1h -- ./export.sh
                  holdfast run schema --read --wait forever -- ./report.sh
                  holdfast run encoders --semaphore 4 --wait 1h -- ffmpeg -i in.mov out.mp4
                  holdfast run deploy -- sh -c './deploy --fence "$HOLDFAST_TOKEN"'

                Exit codes: the command's own (128+N after signal N), or
                  64 bad usage             75 busy         126 the command cannot be run
                  69 store unreachable     79 lease lost   127 the command was not found
                  78 refused by the store""")
final class RunCommand implements Callable<Integer> {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);

    private final Cli cli;

    @Parameters(index = "0", paramLabel = "NAME", description = "The name of the lock.")
    String name = "";

    @Parameters(index = "1..*", paramLabel = "COMMAND", description = "The command and its arguments, after --.")
    List<String> rest = new ArrayList<>();

    @Option(
            names = {"-w", "--wait"},
            paramLabel = "TIME",
            description = "How long to wait for the lock: 0, 500ms, 2m, forever. Default: 10s, or 0 with --every.")
    @Nullable
    Duration wait;

    @Option(
            names = "--every",
            paramLabel = "TIME",
            description = "Run on one machine in each period of this length. The others say why not, and exit with 0.")
    @Nullable
    Duration every;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The time zone whose clock counts the periods, such as Europe/Paris. Default: UTC.")
    @Nullable
    String zone;

    @Option(
            names = {"--lease-time", "--lease"},
            paramLabel = "TIME",
            description = "How long the lock outlives a dead holder. Default: 30s.")
    Duration leaseTime = Duration.ofSeconds(30);

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "The time from TERM to KILL, up to a quarter of the lease. Default: a sixth.")
    @Nullable
    Duration grace;

    @Option(
            names = {"--read", "--shared", "-s"},
            description = "Take the read side, beside other readers.")
    boolean read;

    @Option(names = "--semaphore", paramLabel = "SIZE", description = "Take a permit of a semaphore of this size.")
    @Nullable
    Integer size;

    @Option(names = "--permits", paramLabel = "N", description = "Take this many of its permits. Default: 1.")
    @Nullable
    Integer permits;

    @Option(
            names = "--client-name",
            paramLabel = "TEXT",
            description = "How others see this holder. Default: run:<the command's file name>.")
    @Nullable
    String clientName;

    @Option(names = "--keep-uri", description = "Pass HOLDFAST_URI to the command even if it has a password.")
    boolean keepUri;

    RunCommand(Cli cli) {
        this.cli = cli;
    }

    @Override
    public Integer call() throws IOException {
        Program program = program();
        Limits.name(name);
        if (read && size != null) {
            throw new IllegalArgumentException("--read and --semaphore exclude each other. Give one of them.");
        }
        if (permits != null && size == null) {
            throw new IllegalArgumentException("--permits needs the size of the semaphore. Add --semaphore SIZE.");
        }
        PeriodicRun periodic = periodic();
        StopTiming timing = StopTiming.of(leaseTime, grace);
        Holdfast.Builder client = cli.client()
                .clientName(clientName == null ? "run:" + program.fileName() : clientName)
                .leaseTime(leaseTime)
                .renewalInterval(timing.renewalInterval());
        try (Holdfast holdfast = client.build()) {
            SignalForwarder signals = SignalForwarder.install();
            Supervisor supervisor = new Supervisor(program, timing, signals, cli.errors::say);
            try {
                if (periodic != null) {
                    periodic.run(holdfast, supervisor).ifPresent(cli.errors::say);
                } else {
                    try (Lease lease = acquire(lock(holdfast))) {
                        supervisor.run(lease, Map.of());
                    }
                }
                return ExitCode.OK;
            } catch (InterruptedException e) {
                return signals.exitCode();
            } catch (RunFailure e) {
                return report(e);
            }
        }
    }

    private @Nullable PeriodicRun periodic() {
        if (every == null) {
            if (zone != null) {
                throw new IllegalArgumentException("--zone needs a period to count. Add --every TIME.");
            }
            return null;
        }
        if (read || size != null) {
            throw new IllegalArgumentException("--every takes the whole lock, so that runs never overlap. Leave out "
                    + (read ? "--read." : "--semaphore."));
        }
        return new PeriodicRun(name, new Periods(every, zone()), Instant.now(), wait == null ? Duration.ZERO : wait);
    }

    private ZoneId zone() {
        try {
            return zone == null ? ZoneOffset.UTC : ZoneId.of(zone);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    Text.quote(String.valueOf(zone)) + " is not a time zone. Write it like Europe/Paris or +05:30.", e);
        }
    }

    private Lease acquire(Leasable lock) throws InterruptedException {
        Duration limit = wait == null ? DEFAULT_WAIT : wait;
        return limit.equals(DurationParser.FOREVER) ? lock.acquire() : lock.acquire(limit);
    }

    /** A loss that the release has found outranks the command's own exit code. */
    private int report(RunFailure failure) {
        for (Throwable suppressed : failure.getSuppressed()) {
            if (suppressed instanceof LeaseLostException lost) {
                throw lost;
            }
        }
        Optional.ofNullable(failure.getMessage()).ifPresent(cli.errors::say);
        return failure.exitCode();
    }

    private Leasable lock(Holdfast holdfast) {
        if (size != null) {
            return holdfast.getSemaphore(name, size).permits(permits == null ? 1 : permits);
        }
        return read ? holdfast.getReadWriteLock(name).readSide() : holdfast.getMutex(name);
    }

    /** Insists on the {@code --}, without which a forgotten name would make the command the lock. */
    private Program program() {
        List<String> words = cli.invocation.words();
        int start = words.size() - rest.size();
        if (!words.get(start - 1).equals("--") && !rest.isEmpty() && rest.get(0).equals("--")) {
            // The first -- came before a name that starts with a dash.
            start++;
        }
        if (start == words.size() || !words.get(start - 1).equals("--")) {
            throw new IllegalArgumentException(
                    "Give a name, then --, then the command: holdfast run NAME -- COMMAND [ARGUMENT...]");
        }
        return new Program(
                cli.invocation.bytes().subList(start, words.size()),
                !keepUri && Passwords.areIn(cli.invocation.uri()) ? Set.of(Invocation.URI_VARIABLE) : Set.of());
    }
}
