package dev.holdfast.torture;

import static java.util.stream.Collectors.joining;

import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.torture.check.Verdict;
import dev.holdfast.torture.client.Workload;
import dev.holdfast.torture.deployment.ClusterDeployment;
import dev.holdfast.torture.deployment.Deployment;
import dev.holdfast.torture.deployment.SentinelDeployment;
import dev.holdfast.torture.deployment.SqlDeployment;
import dev.holdfast.torture.deployment.StandaloneDeployment;
import dev.holdfast.torture.deployment.ZooKeeperDeployment;
import dev.holdfast.torture.report.Summary;
import dev.holdfast.torture.report.Timeline;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command behind {@code ./dev torture}. */
@Command(
        name = "./dev torture",
        description = "Runs three client JVMs on real servers under seeded faults, and checks every promise.",
        sortOptions = false,
        exitCodeOnInvalidInput = 64,
        exitCodeOnExecutionException = Torture.CUT_SHORT,
        footer = "%nExit code: 0 if every promise held, 1 if one was broken, 70 if the run could not be completed.")
public final class Torture implements Callable<Integer> {
    static final int CUT_SHORT = 70;

    private static final int CLIENTS = 3;

    private enum Store {
        STANDALONE,
        SENTINEL,
        CLUSTER,
        ZOOKEEPER,
        POSTGRESQL,
        MYSQL
    }

    @Option(
            names = "--store",
            paramLabel = "KIND",
            description = "standalone (the default), sentinel, cluster, zookeeper, postgresql or mysql.")
    private Store store = Store.STANDALONE;

    @Option(names = "--seconds", paramLabel = "N", description = "How long new faults begin: 60 by default.")
    private int seconds = 60;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Fixes the faults and the workers' choices: random by default.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description =
                    "For sentinel and cluster: each master has N replicas, and all must acknowledge. By default it has one, which need not.")
    private int replicas;

    @Option(
            names = "--parameters",
            paramLabel = "TEXT",
            description = "For the clients' URI, such as 'handoff=direct&release=background'.")
    private String parameters = "";

    @Option(
            names = "--only",
            paramLabel = "NAME",
            split = ",",
            description = "Only these workloads, of: ${COMPLETION-CANDIDATES}.")
    private Workload[] only = {};

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "A new or empty folder for the results: one in .torture/ by default.")
    private Optional<Path> out = Optional.empty();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);

    /** Runs the command. */
    public static void main(String[] arguments) {
        System.exit(new Torture().commandLine().execute(arguments));
    }

    CommandLine commandLine() {
        return commandLine;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        require(seconds > 0, "--seconds must be at least 1");
        require(replicas >= 0 && replicas <= 3, "--replicas must be from 0 to 3");
        require(
                replicas == 0 || store == Store.SENTINEL || store == Store.CLUSTER,
                "--replicas needs --store sentinel or cluster");
        List<Workload> workloads = Stream.of(only.length == 0 ? Workload.values() : only)
                .distinct()
                .toList();
        RunPlan plan = new RunPlan(directory(), seed, CLIENTS, workloads, parameters);
        PrintWriter console = commandLine.getOut();
        try (Deployment deployment = startDeployment();
                Conductor run = new Conductor(deployment, plan)) {
            String title = deployment.describe() + (parameters.isEmpty() ? "" : ", " + parameters) + ", seed " + seed;
            console.printf("%s, %d s. Recording in %s%n", title, seconds, plan.directory());
            boolean whole = conduct(run, console);
            title += whole ? "" : " (CUT SHORT)";
            Verdict verdict = run.verdict();
            String summary = Summary.of(title, verdict);
            Files.writeString(plan.directory().resolve("summary.txt"), summary);
            Path timeline =
                    Files.writeString(plan.directory().resolve("timeline.html"), Timeline.of(title, summary, verdict));
            console.printf("%n%s%nTimeline: %s%n", summary, timeline);
            return !verdict.broken().isEmpty() ? 1 : whole ? 0 : CUT_SHORT;
        }
    }

    private boolean conduct(Conductor run, PrintWriter console) throws InterruptedException {
        try {
            run.start();
            FaultSchedule schedule = run.schedule();
            long start = System.nanoTime();
            for (long elapsed = 0;
                    elapsed < seconds;
                    elapsed = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start)) {
                List<FaultSchedule.Entry> round = schedule.nextRound();
                console.printf(
                        "%5d s  %s%n",
                        elapsed, round.stream().map(Torture::describe).collect(joining(", ")));
                run.play(round);
            }
            run.finish();
            return true;
        } catch (ExecutionException | RuntimeException | AssertionError e) {
            // The servers or a client could not be run. What was recorded until then is still judged.
            e.printStackTrace(commandLine.getErr());
            commandLine.getErr().flush();
            return false;
        }
    }

    private Deployment startDeployment() {
        return switch (store) {
            case STANDALONE -> new StandaloneDeployment();
            case SENTINEL -> new SentinelDeployment(replicas);
            case CLUSTER -> new ClusterDeployment(replicas);
            case ZOOKEEPER -> new ZooKeeperDeployment();
            case POSTGRESQL -> new SqlDeployment(SqlProduct.POSTGRESQL);
            case MYSQL -> new SqlDeployment(SqlProduct.MYSQL);
        };
    }

    private Path directory() throws IOException {
        if (out.isEmpty()) {
            String name = store.name().toLowerCase(Locale.ROOT) + "-" + seed + "-";
            return Files.createTempDirectory(
                    Files.createDirectories(Path.of(".torture").toAbsolutePath()), name);
        }
        Path directory = out.get().toAbsolutePath();
        require(!Files.exists(directory) || Files.isDirectory(directory), "--out must be a folder: " + directory);
        try (Stream<Path> content = Files.list(Files.createDirectories(directory))) {
            require(
                    content.findAny().isEmpty(),
                    "--out must be new or empty, so that no two runs are mixed: " + directory);
        }
        return directory;
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(commandLine, complaint);
        }
    }

    private static String describe(FaultSchedule.Entry entry) {
        return entry.fault().name() + (entry.client() < 0 ? "" : " (c" + entry.client() + ")");
    }
}
