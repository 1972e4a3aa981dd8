package dev.holdfast.cli.run;

import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.cli.view.ExitCode;
import dev.holdfast.util.Text;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs one command under a lease, and ends the command before the lease ends. */
public final class Supervisor {
    private final Program program;
    private final SignalForwarder signals;
    private final Consumer<String> errors;
    /** The name is unique, and not the value, so that a run inside a run keeps both markers. */
    private final String marker = "HOLDFAST_RUN_" + UUID.randomUUID().toString().replace("-", "");

    private StopTiming timing;
    /** By {@link System#nanoTime()}. */
    private long killAt;

    /** Prepares one run. */
    public Supervisor(Program program, StopTiming timing, SignalForwarder signals, Consumer<String> errors) {
        this.program = program;
        this.timing = timing;
        this.signals = signals;
        this.errors = errors;
    }

    /** Fails as {@link #run} would if the command is missing or cannot be run. */
    void checkProgram() throws RunFailure {
        try {
            program.checkExecutable();
        } catch (IOException e) {
            throw cannotStart(e);
        }
    }

    /**
     * Runs the command, with these further variables, under a lease that was just granted. The caller releases that.
     *
     * @throws RunFailure unless the command ended with 0
     * @throws LeaseLostException if the lease was lost before the command could start
     * @throws InterruptedException if a signal came before the command had started
     */
    public void run(Lease lease, Map<String, String> more) throws RunFailure, IOException, InterruptedException {
        // A grant that was passed down the queue starts short, which would look like failing renewals.
        if (timing.isShort(lease.remaining())) {
            lease.extend(timing.lease());
            timing = timing.within(lease.remaining());
        }
        Map<String, String> variables = new HashMap<>(more);
        variables.putAll(
                Map.of("HOLDFAST_TOKEN", Long.toString(lease.token()), "HOLDFAST_LEASE_ID", lease.id(), marker, "1"));
        OrphanKiller orphanKiller = new OrphanKiller(program, marker, timing.grace());
        ChildProcess command;
        try {
            lease.checkValid();
            command = signals.start(program, variables);
        } catch (IOException e) {
            orphanKiller.dismiss();
            throw cannotStart(e);
        } catch (InterruptedException | LeaseLostException e) {
            orphanKiller.dismiss();
            throw e;
        }
        ChildProcess.reapOrphansIfFirstProcess();
        // If this throws, the orphan killer stays to stop the command.
        boolean ended = awaitEnd(lease, command, orphanKiller);
        // A script that dies of a signal leaves its present step running, which must not outlast the lock.
        if (!ended || signals.askedToEnd() || command.exitCode().join() > ExitCode.SIGNALLED) {
            stop(lease, command);
        }
        orphanKiller.dismiss();
        if (!ended) {
            throw new RunFailure(
                    ExitCode.LOST,
                    "The lease on lock " + Text.quote(lease.name()) + " could not be renewed in time, so the command"
                            + " was stopped. Check the store with 'holdfast doctor', or give a longer --lease-time.");
        }
        int code = command.exitCode().join();
        if (code != ExitCode.OK) {
            throw new RunFailure(code, null);
        }
    }

    /** Returns false if the command must be stopped. */
    private boolean awaitEnd(Lease lease, ChildProcess command, OrphanKiller orphanKiller) throws InterruptedException {
        Semaphore news = new Semaphore(0);
        lease.onLost(loss -> news.release());
        var unused = command.exitCode().thenRun(news::release);
        killAt = System.nanoTime();
        while (command.isAlive()) {
            long now = System.nanoTime();
            Duration remaining = lease.remaining();
            if (remaining.isZero()) {
                return false;
            }
            killAt = now + timing.untilKill(remaining).toNanos();
            orphanKiller.watch(command.process(), timing.untilKill(remaining));
            Duration pause = StopTiming.min(timing.untilTerm(remaining), timing.renewalInterval());
            if (pause.isNegative()) {
                return false;
            }
            var unusedNews = news.tryAcquire(pause.toNanos(), TimeUnit.NANOSECONDS);
        }
        return true;
    }

    private void stop(Lease lease, ChildProcess command) {
        long start = System.nanoTime();
        List<Long> survivors = new ProcessTree(marker, List.of(command.process())).stop(() -> {
            long now = System.nanoTime();
            Duration remaining = lease.remaining();
            if (remaining.isZero()) {
                return now - killAt >= 0
                        || now - start >= timing.graceAfterLoss().toNanos();
            }
            return timing.untilKill(remaining).isNegative()
                    || now - start >= timing.grace().toNanos();
        });
        if (!survivors.isEmpty()) {
            errors.accept("These processes could not be killed, and run on without the lock: " + survivors);
        }
    }

    private RunFailure cannotStart(IOException failure) {
        String cause = String.valueOf(
                Objects.requireNonNullElse(failure.getCause(), failure).getMessage());
        // Java gives the system's error number only as text.
        boolean missing = failure instanceof NoSuchFileException || cause.matches("(?s).*error(=|: )2\\b.*");
        return new RunFailure(
                missing ? ExitCode.NOT_FOUND : ExitCode.CANNOT_RUN,
                "Cannot run " + Text.quote(program.executable())
                        + (missing
                                ? ": it was not found. Check its name and PATH."
                                : " (" + cause + "). Check that it is an executable file."));
    }
}
