package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.LockHolder;
import dev.holdfast.testkit.net.FaultProxy;
import dev.holdfast.testkit.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command does not outlive its lease. */
class LossIT {
    /** It notes TERM and carries on. So do its child, which has no environment, and one that has lost its parent. */
    private static final String STUBBORN = """
            cat > job <<'END'
            trap '' TERM
            env -i sleep 600 & echo $! > child
            (sleep 600 & echo $! > orphan)
            trap 'echo > warned' TERM
            echo $$ > command
            while :; do wait; done
            END
            """;

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final FaultProxy proxy = FaultProxy.before(redis);

    @AutoClose
    private final Holdfast holdfast = Holdfast.connect(redis.uri());

    @AutoClose
    private final Shell shell;

    LossIT(@TempDir Path directory) throws IOException {
        shell = new Shell(directory, proxy.uri());
    }

    @Test
    void whenCutOffTheWholeProcessTreeIsGoneBeforeTheNextHolderStarts() throws Exception {
        Shell.Job job = shell.start(STUBBORN + "exec holdfast run x --lease-time 6s -- sh job");
        List<ProcessHandle> tree = awaitTree();

        proxy.blackHole();

        try (Lease next = holdfast.getMutex("x").acquire(Shell.WAIT_LIMIT)) {
            assertThat(tree).noneMatch(Shell::isRunning);
        }
        shell.awaitFile("warned");
        job.result().failed(79, "\"x\"");
    }

    @Test
    void anOutageThatTheLeaseCanRideOutHarmsNothing() throws Exception {
        Shell.Job job = shell.start("exec holdfast run x --lease-time 6s -- sh -c 'echo > ready; read line'");
        shell.awaitFile("ready");
        Shell.until(() -> millisLeft() > 5500);

        proxy.refuse();
        // Two renewals are missed.
        Shell.until(() -> millisLeft() < 3800);
        proxy.heal();

        Shell.until(() -> millisLeft() > 5000);
        job.type("done\n");
        job.result().quiet(0);
    }

    @Test
    void aRevokedCommandIsStoppedAndTheReasonIsShown() throws Exception {
        Shell.Job job = shell.start(STUBBORN + "exec holdfast run x -- sh job");
        List<ProcessHandle> tree = awaitTree();

        holdfast.admin().revoke("x", holder().leaseId().orElseThrow(), "stuck\n\033[2J");

        job.result().failed(79, "stuck\\u000a\\u001b[2J");
        shell.awaitFile("warned");
        assertThat(tree).noneMatch(Shell::isRunning);
    }

    @Test
    void whenTheWrapperIsKilledTheOrphanKillerStopsTheProcessTreeWhileTheLeaseLasts() throws Exception {
        Shell.Job job = shell.start(STUBBORN + "exec holdfast run x --grace 500ms -- sh job");
        List<ProcessHandle> tree = awaitTree();

        job.signal("KILL");

        Shell.until(() -> tree.stream().noneMatch(Shell::isRunning));
        assertThat(holder().pid()).hasValue(job.process().pid());
        shell.awaitFile("warned");
        Shell.until(() -> Files.readString(job.err()).contains("wrapper was killed"));
    }

    @Test
    void aFrozenWrapperStopsItsCommandAsSoonAsItWakes() throws Exception {
        Shell.Job job = shell.start(STUBBORN + "exec holdfast run x --lease-time 3s -- sh job");
        List<ProcessHandle> tree = awaitTree();

        job.signal("STOP");
        try (Lease next = holdfast.getMutex("x").acquire(Shell.WAIT_LIMIT)) {
            job.signal("CONT");

            job.result().failed(79, "\"x\"");
            assertThat(tree).noneMatch(Shell::isRunning);
            assertThat(holder().leaseId()).contains(next.id());
        }
    }

    private List<ProcessHandle> awaitTree() throws IOException {
        List<ProcessHandle> tree = new ArrayList<>(List.of(shell.awaitProcess("command"), shell.awaitProcess("child")));
        ProcessHandle orphan = shell.awaitProcess("orphan");
        if (Files.exists(Path.of("/proc/self/environ"))) {
            tree.add(orphan);
        }
        assertThat(tree).allMatch(Shell::isRunning);
        return tree;
    }

    private LockHolder holder() {
        return holdfast.getMutex("x").holder().orElseThrow();
    }

    private long millisLeft() {
        return holder().remaining().orElseThrow().toMillis();
    }
}
