package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Job;
import dev.holdfast.Lease;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code holdfast run --every}. The tests place the start of a period by their choice of zone. */
class EveryIT {
    private final String daily = dailyRun();

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect(redis.uri());

    @AutoClose
    private final Shell shell;

    EveryIT(@TempDir Path directory) throws IOException {
        shell = new Shell(directory, redis.uri());
    }

    /** For the tests of the other stores. */
    static void assertRunsOnce(Shell shell) throws Exception {
        String daily = dailyRun();
        assertThat(shell.run(daily + " -- echo ran").quiet(0).out()).isEqualTo("ran\n");
        assertThat(shell.run(daily + " -- echo ran")
                        .failed(0, "has had its run")
                        .out())
                .isEmpty();
    }

    @Test
    void ofMachinesThatStartTogetherOneRunsAndTheOthersSayWhyNot() throws Exception {
        List<Shell.Job> machines = new ArrayList<>();
        for (String zone : List.of("UTC", "Asia/Kolkata", "America/New_York")) {
            machines.add(shell.start("TZ=" + zone + " exec " + daily + " -- sh -c 'echo $PPID >> runner; read line'"));
        }
        long runner = shell.awaitProcess("runner").pid();
        machines.sort((a, b) ->
                Boolean.compare(a.process().pid() == runner, b.process().pid() == runner));

        machines.get(0).result().failed(0, "running elsewhere", "pid " + runner);
        machines.get(1).result().failed(0, "running elsewhere", "pid " + runner);
        machines.get(2).type("done\n");
        machines.get(2).result().quiet(0);

        shell.run(daily + " -- sh -c 'echo late >> runner'").failed(0, "\"x\"", "has had its run");
        assertThat(holdfast.admin().jobs("x", 1).get(0).status()).isEqualTo(Job.Status.FINISHED);
        assertThat(shell.awaitFile("runner")).isEqualTo(Long.toString(runner));
    }

    @Test
    void aMachineThatIsEarlyRunsTheComingPeriodOfTheSameJobAsJava() throws Exception {
        Instant midnight = Instant.now().plusSeconds(25).truncatedTo(ChronoUnit.SECONDS);
        Job job = holdfast.getJob("x");
        job.run(midnight.minus(Duration.ofDays(1)), lease -> {});

        Result early = shell.run(
                "holdfast run x --every 1d --zone " + whereDayStartsAt(midnight) + " -- printenv HOLDFAST_TICK");

        assertThat(OffsetDateTime.parse(early.quiet(0).out().strip()).toInstant())
                .isEqualTo(midnight);
        assertThat(job.run(midnight, lease -> {})).isEqualTo(Job.Outcome.ALREADY_DONE);
        assertThat(job.run(midnight.plus(Duration.ofDays(1)), lease -> {})).isEqualTo(Job.Outcome.RAN);
    }

    @Test
    void aMissingCommandLeavesThePeriodToOthersAndOneThatFailsUsesItUp() throws Exception {
        shell.run(daily + " -- ./missing").failed(127, "./missing");

        shell.run(daily + " -- sh -c 'exit 3'").quiet(3);

        assertThat(holdfast.getMutex("x").holder()).isEmpty();
        assertThat(holdfast.admin().jobs("x", 1).get(0).status()).isEqualTo(Job.Status.FAILED);
        shell.run(daily + " -- false").failed(0, "has had its run");
    }

    @Test
    void aLongPeriodIsRememberedPastItsEndAndAnOutageIsNoSkip() throws Exception {
        shell.run("holdfast run x --every 30d -- true").quiet(0);

        assertThat((Long) redis.command("TTL", "holdfast:mark:{x}"))
                .isGreaterThan(Duration.ofDays(36).toSeconds());

        redis.stop();
        shell.run("holdfast run x --every 30d -- true").failed(69, "refused");
    }

    @Test
    void aWaitOutlastsAnEarlierRunAndASignalEndsItWithoutUsingUpThePeriod() throws Exception {
        Shell.Job patient;
        try (Lease earlier = holdfast.getMutex("x").acquire()) {
            Shell.Job stopped = shell.start("exec " + daily + " --wait forever -- echo ran");
            patient = shell.start("exec " + daily + " --wait 3m -- echo ran");
            shell.run(daily + " --wait 100ms -- false").failed(0, "running elsewhere");
            Shell.until(() -> holdfast.admin().inspect("x").waiters().size() == 2);

            stopped.signal("TERM");
            assertThat(stopped.result().quiet(143).out()).isEmpty();
        }

        assertThat(patient.result().quiet(0).out()).isEqualTo("ran\n");
    }

    @Test
    void aLostLeaseStopsTheCommand() throws Exception {
        Shell.Job job = shell.start("exec " + daily + " -- sh -c 'echo $$ > command; exec sleep 600'");
        ProcessHandle command = shell.awaitProcess("command");

        holdfast.admin().forceRelease("x", "stuck");

        job.result().failed(79, "stuck");
        assertThat(Shell.isRunning(command)).isFalse();
    }

    /** Counts the days of a zone where it is noon, so that none ends during a test. */
    private static String dailyRun() {
        return "holdfast run x --every 1d --zone "
                + whereDayStartsAt(Instant.now().minus(Duration.ofHours(12)));
    }

    private static ZoneOffset whereDayStartsAt(Instant time) {
        int seconds = LocalTime.ofInstant(time, ZoneOffset.UTC).toSecondOfDay();
        return ZoneOffset.ofTotalSeconds(seconds <= 43_200 ? -seconds : 86_400 - seconds);
    }
}
