package dev.holdfast.bench;

import dev.holdfast.bench.Plan.Step;
import dev.holdfast.bench.driver.ExclusionViolation;
import dev.holdfast.bench.report.Units;
import dev.holdfast.bench.result.BenchmarkCase;
import dev.holdfast.bench.result.CycleResult;
import dev.holdfast.bench.result.HoldResult;
import dev.holdfast.bench.result.QueueResult;
import dev.holdfast.bench.result.ResultWriter;
import dev.holdfast.bench.subject.SqlLocks;
import dev.holdfast.bench.subject.Subject;
import dev.holdfast.bench.workload.Workload;
import dev.holdfast.testkit.redis.RedisServer;
import dev.holdfast.testkit.sql.SqlDatabase;
import dev.holdfast.testkit.sql.SqlProduct;
import dev.holdfast.testkit.zookeeper.ZooKeeperEnsemble;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out a plan, one step at a time, and saves what each step finds. */
final class Runner implements AutoCloseable {
    private final Map<Subject, SubjectJvm> jvms = new EnumMap<>(Subject.class);
    private final RedisServer redis = RedisServer.start();
    private final Options options;
    private final List<Step> steps;
    private final ResultWriter resultWriter;
    private final Progress progress;
    private @Nullable AddedDelay delay;
    private @Nullable SqlDatabase database;
    private @Nullable ZooKeeperEnsemble zooKeeper;

    Runner(Options options, List<Step> steps, ResultWriter resultWriter) {
        this.options = options;
        this.steps = steps;
        this.resultWriter = resultWriter;
        this.progress = new Progress(
                System.err, steps.stream().mapToDouble(Step::seconds).sum());
    }

    /** Returns whether every step succeeded. A failed step costs only its own figures; broken exclusion ends the run. */
    boolean run() throws IOException, InterruptedException {
        describe();
        progress.say("steps to run: " + steps.size());
        boolean sound = true;
        for (Step step : steps) {
            try {
                progress.say(advance(step));
            } catch (ExclusionViolation e) {
                warn("EXCLUSION BROKEN by " + e.getMessage()
                        + ": two workers held the lock at once. The run was ended.");
                return false;
            } catch (IllegalStateException e) {
                warn("FAILED: " + name(step) + ": " + e.getMessage());
                sound = false;
                if (!jvm(step.subject()).isAlive()) {
                    warn("The run was ended, because the JVM of "
                            + step.subject().label() + " has gone.");
                    return false;
                }
            }
        }
        return sound;
    }

    private void describe() {
        resultWriter.fact("date", LocalDate.now(ZoneOffset.UTC).toString());
        resultWriter.fact("machine", Environment.machine());
        resultWriter.fact("Redis", redis.info("redis_version") + ", on loopback, with no persistence");
        resultWriter.fact("Holdfast", System.getProperty("bench.commit", "unknown commit"));
        resultWriter.fact("libraries", Environment.libraries());
        resultWriter.fact(
                "windows",
                options.repeats + " x " + Units.time(options.window)
                        + (options.delay == Options.Delay.NONE
                                ? ""
                                : ", or x " + Units.time(Plan.delayedWindow(options.window))
                                        + " with the added round trip"));
        if (!options.jvmOptions.isEmpty()) {
            resultWriter.fact("JVM options", String.join(" ", options.jvmOptions));
        }
        if (options.warmUp.compareTo(Options.FULL_WARM_UP) < 0) {
            warn(
                    "The warm-up is short, so these figures flatter Holdfast: its peers need a minute to reach full speed.");
        }
    }

    private String advance(Step step) throws IOException, InterruptedException {
        try {
            String outcome;
            if (step instanceof Plan.Warm warm) {
                outcome = warm(warm);
            } else if (step instanceof Plan.Cycles cycles) {
                outcome = cycles(cycles);
            } else if (step instanceof Plan.Queue queue) {
                outcome = queue(queue);
            } else {
                outcome = hold((Plan.Hold) step);
            }
            return name(step) + ": " + outcome;
        } finally {
            progress.advance(step.seconds());
        }
    }

    private String warm(Plan.Warm step) throws InterruptedException {
        WarmUp warmUp = new WarmUp(step.length());
        List<Workload> workloads = step.workloads();
        Duration slice = warmUp.roundLength().dividedBy(workloads.size());
        while (warmUp.needsAnotherRound()) {
            double[] rates = new double[workloads.size()];
            StringBuilder line = new StringBuilder(name(step)).append(':');
            for (int i = 0; i < rates.length; i++) {
                Workload workload = workloads.get(i);
                CycleResult sample =
                        ready(step.subject()).cycles(workload, uriFor(step.subject()), Duration.ZERO, slice);
                resultWriter.warmUp(new BenchmarkCase(step.subject(), workload, false), sample);
                rates[i] = sample.rate();
                line.append(' ')
                        .append(workload.id())
                        .append(' ')
                        .append(Units.number(sample.rate()))
                        .append("/s");
            }
            warmUp.record(rates);
            progress.say(line.toString());
        }
        String outcome = (warmUp.isSteady() ? "steady" : "not steady") + " after " + Units.time(warmUp.spent()) + " ("
                + (warmUp.risePercent() > 0 ? "+" : "") + warmUp.risePercent() + "% in the last round)";
        resultWriter.fact("warm-up, " + step.subject().label(), outcome);
        if (!warmUp.isSteady()) {
            resultWriter.warning(step.subject().label() + " never became steady, so its figures may be too low.");
        }
        return outcome;
    }

    private String cycles(Plan.Cycles step) throws IOException, InterruptedException {
        BenchmarkCase which = step.which();
        String uri = which.delayed() ? delay().uri() : uriFor(step.subject());
        CycleResult sample = ready(step.subject()).cycles(which.workload(), uri, step.leadIn(), step.window());
        if (step.repeat() == 0) {
            resultWriter.warmUp(which, sample);
        } else {
            resultWriter.sample(which, sample);
        }
        if (which.delayed()) {
            delay().windowEnded();
            resultWriter.fact("added round trip", delay().describe());
        }
        if (sample.stuck() > 0) {
            warn(name(step) + ": " + sample.stuck()
                    + " workers never ended their last cycle. It counts as a wait until they were given up.");
        }
        return Units.number(sample.rate()) + "/s, p99 " + Units.micros(sample.p99Micros()) + ", server "
                + Units.micros(sample.redisMicros()) + "/cycle";
    }

    private String hold(Plan.Hold step) throws InterruptedException {
        progress.say(name(step) + ": taking and holding");
        HoldResult holding = ready(step.subject()).hold(step, uriFor(step.subject()));
        resultWriter.holding(step.subject(), holding);
        return Units.count(holding.lost()) + " lost, " + Units.bytes(holding.bytesPerLock()) + " each";
    }

    private String queue(Plan.Queue step) throws InterruptedException {
        QueueResult queue = ready(step.subject()).queue(step, redis.uri());
        resultWriter.queue(queue);
        return "drained in " + Units.micros(queue.drainSeconds() * 1e6);
    }

    /** Empties the server first, so that nobody works among the keys that another has left. */
    private SubjectJvm ready(Subject subject) throws InterruptedException {
        redis.command("FLUSHALL");
        boolean first = jvms.isEmpty();
        SubjectJvm jvm = jvm(subject);
        if (first) {
            resultWriter.fact("JVM", jvm.describe());
        }
        return jvm;
    }

    private SubjectJvm jvm(Subject subject) {
        return jvms.computeIfAbsent(
                subject,
                absent -> new SubjectJvm(
                        absent, absent.usesZooKeeper() ? zooKeeper().pid(0) : redis.port(), options.jvmOptions));
    }

    private String uriFor(Subject subject) {
        if (subject.usesSql()) {
            return database().url();
        }
        return subject.usesZooKeeper() ? zooKeeper().uri() : redis.uri();
    }

    private SqlDatabase database() {
        if (database == null) {
            database = SqlProduct.POSTGRESQL.startDurable().newDatabase();
            database.execute(SqlLocks.TABLES.toArray(String[]::new));
            resultWriter.fact(
                    "PostgreSQL", database.rows("SHOW server_version").get(0) + ", on loopback, with durable commits");
        }
        return database;
    }

    private ZooKeeperEnsemble zooKeeper() {
        if (zooKeeper == null) {
            zooKeeper = ZooKeeperEnsemble.startForBenchmark();
            resultWriter.fact("ZooKeeper", "one server on loopback, which syncs its log to disk");
        }
        return zooKeeper;
    }

    private AddedDelay delay() throws IOException {
        if (delay == null) {
            delay = new AddedDelay(redis.port());
        }
        return delay;
    }

    private String name(Step step) {
        String label = step.subject().label();
        if (step instanceof Plan.Cycles cycles) {
            String repeat = cycles.repeat() == 0 ? "warm-up" : cycles.repeat() + "/" + options.repeats;
            return cycles.which().setting() + ", " + label + ", " + repeat;
        }
        if (step instanceof Plan.Hold hold) {
            return Units.count(hold.locks()) + " locks on a " + Units.time(hold.lease()) + " lease, " + label;
        }
        if (step instanceof Plan.Queue queue) {
            return Units.count(queue.waiters()) + " waiters, " + queue.kind();
        }
        return "warm-up, " + label;
    }

    private void warn(String text) {
        resultWriter.warning(text);
        progress.say(text);
    }

    @Override
    public void close() {
        try (redis) {
            jvms.values().forEach(SubjectJvm::close);
            if (delay != null) {
                delay.close();
            }
            if (database != null) {
                database.server().close();
            }
            if (zooKeeper != null) {
                zooKeeper.close();
            }
        }
    }
}
