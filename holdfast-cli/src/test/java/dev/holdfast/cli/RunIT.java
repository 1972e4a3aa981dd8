package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.Holdfast;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What passes between the caller, {@code holdfast run} and its command. */
class RunIT {
    @AutoClose
    private final RedisServer redis = RedisServer.start("--requirepass", "s3cret");

    private final String uri = redis.uri().replace("://", "://:s3cret@");

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect(uri);

    @AutoClose
    private final Shell shell;

    RunIT(@TempDir Path directory) throws IOException {
        shell = new Shell(directory, uri);
    }

    @Test
    void streamsAndTheExitCodePassThroughAndThePasswordDoesNot() throws Exception {
        Result result = shell.run("echo in | holdfast run x -- sh -c 'cat; env | grep s3cret; echo err >&2; exit 3'");

        assertThat(result).isEqualTo(new Result(3, "in\n", "err\n"));
        assertThat(holdfast.getMutex("x").holder()).isEmpty();
    }

    @Test
    void argumentsArriveByteForByte() throws Exception {
        shell.run("""
                echo expanded > file
                set -- @file @@file -- --help --wait '' ' a  b ' '"q"' "it's" '$HOME' '${sys:user.name}' '*' '\\n' 'end
                '
                printf '[%s]' "$@" > expected
                holdfast run -- -x -- printf '[%s]' "$@" | cmp - expected || exit
                set -- "$@" 订单 "$(printf '\\377\\201\\210é%%s\\\\')" "é'\\$(echo no)
                "
                printf '[%s]' "$@" > expected
                holdfast run x -- printf '[%s]' "$@" | cmp - expected
                """).quiet(0);
    }

    @Test
    void aNameAndAUriMeanTheSameInAnyLocale() throws Exception {
        try (Holdfast other = Holdfast.connect(uri + "?prefix=é:")) {
            other.getMutex("订单").acquire();

            Result result = shell.run("HOLDFAST_URI=$HOLDFAST_URI?prefix=é: holdfast run 订单 --wait 1s -- echo ran");

            assertThat(result.failed(
                                    75,
                                    "订单",
                                    Long.toString(ProcessHandle.current().pid()))
                            .out())
                    .isEmpty();
        }
    }

    @Test
    void eachFailureHasItsCodeAndOneLine() throws Exception {
        shell.run("holdfast run x -- no-such-program").failed(127, "no-such-program");
        shell.run("touch plain; holdfast run x -- ./plain").failed(126, "./plain");
        assertThat(holdfast.getMutex("x").holder()).isEmpty();

        redis.stop();
        assertThat(shell.run("holdfast run x -- true").failed(69, "refused").err())
                .doesNotContain("s3cret");
    }

    @Test
    void signalsReachTheCommandWhichKeepsTheLockUntilItEnds() throws Exception {
        // Without these, a build in the background would ignore INT, and one on a terminal would leave it to that.
        assumeTrue(shell.run("setsid env --default-signal true").code() == 0);
        Shell.Job job = shell.start("""
                exec setsid env --default-signal holdfast run x -- sh -c '
                    for s in HUP INT USR1 TERM; do trap "echo > $s" $s; done
                    echo > ready
                    until [ -e finish ]; do sleep 0.05; done
                    exit 7'
                """);
        shell.awaitFile("ready");

        for (String signal : List.of("HUP", "INT", "USR1", "TERM")) {
            job.signal(signal);
            shell.awaitFile(signal);
        }

        assertThat(holdfast.getMutex("x").holder()).isPresent();
        shell.run("touch finish");
        job.result().quiet(7);
    }

    @Test
    void aScriptThatDiesOfASignalLeavesNoStepRunning() throws Exception {
        Shell.Job job = shell.start("exec holdfast run x -- sh -c 'sleep 600 & echo $! > step; wait'");
        ProcessHandle step = shell.awaitProcess("step");

        job.signal("TERM");

        job.result().quiet(143);
        assertThat(Shell.isRunning(step)).isFalse();
        assertThat(holdfast.getMutex("x").holder()).isEmpty();
    }

    @Test
    void aSignalEndsTheWait() throws Exception {
        holdfast.getMutex("x").acquire();
        Shell.Job job = shell.start("exec holdfast run x --wait forever -- echo ran");
        Shell.until(() -> !holdfast.admin().inspect("x").waiters().isEmpty());

        job.signal("TERM");

        assertThat(job.result().quiet(143).out()).isEmpty();
        assertThat(holdfast.admin().inspect("x").waiters()).isEmpty();
    }

    @Test
    void onATerminalTheCommandCanPromptAndGetsOneInterrupt() throws Exception {
        assumeTrue(shell.run("env --default-signal script -qec true /dev/null < /dev/null")
                        .code()
                == 0);
        Shell.Job job = shell.start("""
                cat > job <<'END'
                trap 'echo INT >> signals' INT
                trap 'echo HUP >> signals; exit 0' HUP
                read answer < /dev/tty
                echo $PPID > $answer
                while :; do sleep 0.05; done
                END
                SHELL=/bin/sh exec env --default-signal script -qec 'exec holdfast run x -- sh job' /dev/null
                """);
        job.type("wrapper\n");
        ProcessHandle wrapper = shell.awaitProcess("wrapper");

        job.type("\003");
        shell.awaitFile("signals");
        shell.run("sleep 0.3; kill -s HUP " + wrapper.pid());

        job.result().quiet(0);
        assertThat(shell.awaitFile("signals")).isEqualTo("INT\nHUP");
    }

    @Test
    void theCommandGetsTheIdAndTheTokenOfItsLease() throws Exception {
        Result result = shell.run("""
                holdfast run x --keep-uri -- sh -c 'echo $HOLDFAST_LEASE_ID $HOLDFAST_TOKEN; holdfast inspect x'
                """);

        assertThat(result.quiet(0).out()).matches("(?s)(\\S+) (\\d+)\n.*\n\\1 +\\2 .*");
    }

    @Test
    void readersAndPermitsShareAName() throws Exception {
        holdfast.getReadWriteLock("data").readSide().acquire();
        holdfast.getSemaphore("pool", 3).acquire();

        Result both = shell.run("""
                holdfast run data --read --keep-uri -- holdfast run pool --semaphore 3 --permits 2 --keep-uri -- holdfast list
                """);

        assertThat(both.quiet(0).out()).containsPattern("data +read +2 ").containsPattern("pool +permits:3/3 +2 ");
        shell.run("holdfast run pool --semaphore 4 -- true").failed(78, "in use with 3");
    }
}
